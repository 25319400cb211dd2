// Built without coverage. Nothing calls it, but it pulls orphan.o out of its archive.
int orphan(int n);
int dead(int n) { return orphan(n); }
