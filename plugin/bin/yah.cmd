@node "%~dp0..\dist\yah.cjs" %*
