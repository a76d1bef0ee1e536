"""The sweep: the MoE models that transformers can build, in many layouts."""
