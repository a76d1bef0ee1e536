from . import _refuse

npu_stream_switch = npu_wait_tensor = super_kernel = _refuse
