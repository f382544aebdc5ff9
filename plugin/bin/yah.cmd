@node "%~dp0..\dist\yah.mjs" %*
