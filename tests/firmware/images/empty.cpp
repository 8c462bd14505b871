// What start-up alone takes.

int main() { return 0; }
