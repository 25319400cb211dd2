int f(int a,int b){ if (a && b) return 1; return 0; }
static int g(int a,int b,int c){ return (a || b) && c; }
int main(int n, char **v) { f(1,1); f(0,1); f(1,0); g(1,0,1); g(0,0,1); return 0; }
