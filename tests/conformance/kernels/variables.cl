// For OpenCL C 2.0, or 3.0 with variables in a program's scope.
global uint shared_word;

// Zero, after a while. No compiler can tell, so what depends on it comes after the loop.
static uint dawdle(uint rounds) {
  uint noise = 1;
  for (uint round = 0; round < rounds; round++) {
    noise ^= noise << 13;
    noise ^= noise >> 17;
    noise ^= noise << 5;
  }
  return noise == 0;
}

kernel void set_variable(uint rounds, uint value) { shared_word = value + dawdle(rounds); }

kernel void get_variable(uint rounds, global uint *out) {
  *out = ((volatile global uint *)&shared_word)[dawdle(rounds)];
}
