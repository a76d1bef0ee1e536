"""What several MoE fixes share. A fix that imports one of these modules gets its hooks too."""
