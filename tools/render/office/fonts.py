"""The fonts and colours of Office files. Office brings both fonts to Windows and to macOS."""

LATIN, CHINESE, MONOSPACED = "Arial", "Microsoft YaHei", "Courier New"
ACCENT, CAUTION, CAUTION_WASH, MODEL_WASH, PANEL = "2563b0", "94560a", "fdf3df", "efeaf8", "f3f5f8"
