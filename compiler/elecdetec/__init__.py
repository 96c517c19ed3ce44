"""The files of ElecDetec, the tool that came with the thesis."""
