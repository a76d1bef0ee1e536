"""Runs inside real workers: steps their MoE layers, updator and planner under a chosen load."""

import gc
import os
from pathlib import Path

import psutil
import torch
import torch.distributed as dist
from safetensors.torch import load_file
from vllm.distributed import get_dp_group, get_world_group, tensor_model_parallel_all_reduce

from vllm_ascend_patches.emulator import meter
from vllm_ascend_patches.lab.eplb import held_experts

EXCHANGES = ("ALLGATHER", "MC2", "ALLTOALL")
TENSORS = ("w13_weight_list", "w2_weight_list", "w13_weight_scale_fp32_list")
TENSORS += ("w2_weight_scale_list", "w13_weight_offset", "w2_weight_offset")


def from_all_ranks(value):
    values = [None] * dist.get_world_size()
    dist.all_gather_object(values, value, group=get_world_group().cpu_group)
    return values


def _as_bytes(tensor):
    return tensor.detach().cpu().float().numpy().tobytes()


class Driver:
    def __init__(self, worker):
        self.worker, self.runner = worker, worker.model_runner
        self.updator = self.runner.eplb_updator
        self.layers = [each for each in self.runner.model.modules() if hasattr(each, "log2phy")]
        self.experts = self.updator.global_expert_num
        self.steps, self.error = 0, 0.0
        self.random = torch.Generator().manual_seed(get_dp_group().rank_in_group)
        self.checkpoint = load_file(
            Path("model").resolve().with_name("reference") / "model.safetensors"
        )
        for layer, held in zip(self.layers, held_experts(worker)):
            for slot, expert in enumerate(held):
                # No operator reads the offsets, so they can tell which expert they belong to.
                layer.w13_weight_offset.data[slot] = layer.w2_weight_offset.data[slot] = expert
        self.originals = {}
        for contents in from_all_ranks(self._contents()):
            self.originals.update(contents)
        while self.updator.cur_iterations:  # warming up began a cycle
            self.step("even")

    def use_policy(self, number, rebalance=None):
        """A new planner, as the model runner starts one. It is forked, so it keeps `rebalance`."""
        self.updator.shutdown()
        planner = type(self.updator.eplb_process)(self.updator.shared_dict, number)
        if rebalance:
            planner.worker.policy.rebalance_experts = rebalance
        self.updator.eplb_process, self.updator.process = planner, planner._launch_process()

    def placements(self):
        """By layer, rank and slot."""
        return [list(layer) for layer in zip(*from_all_ranks(held_experts(self.worker)))]

    def cycle(self, load):
        """Returns the busiest rank's share of the tokens, averaged over layers, before any move."""
        counting = self.updator.num_iterations_eplb_update
        for _ in range(counting):
            self.step(load)
        counts = torch.tensor(from_all_ranks([int(each.moe_load.sum()) for each in self.layers]))
        for _ in range(self.updator.num_wait_worker_iterations):
            self.step(load)
        for _ in self.layers:
            self.step(load)
            self.check_slots()
        return float((counts.amax(0) / counts.sum(0)).mean())

    def step(self, load):
        exchange = EXCHANGES[self.steps % len(EXCHANGES)]
        self.steps += 1
        self.updator.forward_before()
        self.updator.take_update_info_from_eplb_process()
        for layer in self.layers:
            states = torch.randn(8, layer.hidden_size, generator=self.random).bfloat16()
            logits = self._logits(load, layer.top_k).bfloat16()
            expected = self._dense(layer, states.float(), logits.float())
            found = self._forward(layer, states.npu(), logits.npu(), exchange).float().cpu()
            errors = (found - expected).norm(dim=1) / expected.norm(dim=1)
            self.error = max(self.error, float(errors.nan_to_num(torch.inf).max()))
        self.updator.forward_end()

    def check_slots(self):
        """Every expert is somewhere and whole, and every map leads to it."""
        for key, tensors in self._contents().items():
            assert tensors == self.originals[key], f"(layer, expert) {key} has another's tensors"
        adaptor, rank = self.updator.adaptor, dist.get_rank()
        for index, (layer, ranks) in enumerate(zip(self.layers, self.placements())):
            physical = [expert for experts in ranks for expert in experts]
            assert [physical[n] for n in layer.log2phy.tolist()] == list(range(self.experts))
            own = layer.log2phy[ranks[rank]].tolist()
            assert own == list(range(rank * len(own), (rank + 1) * len(own)))
            on_host = adaptor.expert_map_per_layer_cpu[adaptor.num_dense_layers + index]
            assert on_host.tolist() == layer.expert_map.tolist()
            if not self.updator.cur_iterations and not self.updator.expert_map_record_path:
                planned = self.updator.shared_dict["expert_maps"][index, rank]
                assert planned.tolist() == on_host.tolist()

    def cost_of_cycle(self):
        """What the updator alone asks of the device in each step."""
        costs = []
        while not costs or self.updator.cur_iterations:
            with meter.recording() as events:
                self.updator.forward_before()
                self.updator.take_update_info_from_eplb_process()
                self.updator.forward_end()
            kinds = [event.kind for event in events]
            costs.append({k: kinds.count(k) for k in ("collective", "host-read", "operator")})
        return costs

    def memory(self):
        gc.collect()
        tensors = [each for each in gc.get_objects() if type(each) is torch.Tensor]
        pids = os.getpid(), self.updator.process.pid, self.runner.manager._process.pid
        processes = [psutil.Process(pid) for pid in pids]
        return {
            "tensor bytes": sum(each.nbytes for each in tensors),
            "open files": sum(each.num_fds() for each in processes),
            "resident bytes": sum(each.memory_info().rss for each in processes),
            "store keys": dist.distributed_c10d._get_default_store().num_keys(),
        }

    def _contents(self):
        return {
            (index, expert): [_as_bytes(getattr(layer, name)[slot]) for name in TENSORS]
            for index, (layer, held) in enumerate(zip(self.layers, held_experts(self.worker)))
            for slot, expert in enumerate(held)
        }

    def _logits(self, load, top_k):
        """`load` is "even", "one-hot", or the expert at which a skewed load peaks."""
        if load == "even":
            chosen = torch.arange(8 * top_k).view(8, top_k) % self.experts
        elif load == "one-hot":
            chosen = torch.arange(top_k).expand(8, top_k)
        else:
            odds = (0.6 ** torch.arange(self.experts)).roll(load).expand(8, -1)
            chosen = torch.multinomial(odds, top_k, generator=self.random)
        preferences = 1 + torch.rand(8, top_k, generator=self.random)
        return torch.full((8, self.experts), -2.0).scatter(1, chosen, preferences)

    def _dense(self, layer, states, logits):
        scores = logits.sigmoid() if layer.scoring_func == "sigmoid" else logits.softmax(1)
        shares = scores * (logits > 0)
        if layer.renormalize:
            shares /= shares.sum(1, keepdim=True)
        total = 0
        for expert in shares.any(0).nonzero().flatten().tolist():
            gate, up, down = (
                self.checkpoint[f"{layer.layer_name}.{expert}.{name}_proj.weight"].T
                for name in ("gate", "up", "down")
            )
            output = (torch.nn.functional.silu(states @ gate) * (states @ up)) @ down
            total += shares[:, expert, None] * output
        return total

    def _forward(self, layer, states, logits, exchange):
        from vllm_ascend.ascend_forward_context import MoECommType, set_ascend_forward_context
        from vllm_ascend.ops.fused_moe.fused_moe import AscendFusedMoE

        with set_ascend_forward_context(
            None,
            self.runner.vllm_config,
            num_tokens=len(states),
            num_tokens_across_dp=torch.full([get_dp_group().world_size], len(states)),
            moe_comm_type=MoECommType[exchange],
        ):
            output = AscendFusedMoE.forward_impl(layer, states, logits)
        partial = exchange == "ALLGATHER" and not layer.reduce_results
        return tensor_model_parallel_all_reduce(output) if partial else output
