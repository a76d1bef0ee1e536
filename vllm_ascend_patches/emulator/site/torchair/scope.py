from . import _refuse

npu_stream_switch = npu_wait_tensor = _refuse
