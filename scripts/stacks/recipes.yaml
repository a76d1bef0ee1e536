# What `scripts/stack --lock` needs beyond compat_matrix.yaml to write RELEASE.txt:
# two more pins, and the day as of which everything else is resolved.
"0.9.2": {torchvision: "0.20.1", transformers: "4.52.4", as_of: "2025-07-20"}
"0.10.0": {torchvision: "0.22.1", transformers: "4.53.3", as_of: "2025-08-10"}
"0.10.1": {torchvision: "0.22.1", transformers: "4.55.4", as_of: "2025-09-10"}
"0.10.1.1": {torchvision: "0.22.1", transformers: "4.55.4", as_of: "2025-09-10"}
"0.10.2": {torchvision: "0.22.1", transformers: "4.56.1", as_of: "2025-09-30"}
"0.12.0": {torchvision: "0.23.0", transformers: "4.57.1", as_of: "2025-12-20"}
