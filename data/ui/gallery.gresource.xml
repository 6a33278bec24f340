<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/weft/Gallery">
    <file>gallery-tile.ui</file>
    <file>gallery-window.ui</file>
    <file>gallery.css</file>
  </gresource>
</gresources>
