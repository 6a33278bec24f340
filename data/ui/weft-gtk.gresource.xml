<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/weft/gtk">
    <file>future-view.ui</file>
    <file>inspector.ui</file>
  </gresource>
</gresources>
