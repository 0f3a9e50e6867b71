"""`publish`: skills as a static site, for people to read and for programs to install from."""
