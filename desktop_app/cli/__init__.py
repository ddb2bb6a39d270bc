"""The command line. It loads Qt only for the window, and each library only when needed."""
