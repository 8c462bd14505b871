/* The C API from end to end: a queue that an interrupt could fill, polling in slices, and the result. It does no I/O,
 * so it builds for any target, and exits with 0 if it finds the two groups in its simulated pins. */

#include <bitflock/bitflock.h>

enum { CHANNELS = 16, GROUPS = 2, QUEUED = 64 };

static BITFLOCK_BUFFER(memory, BITFLOCK_BINARY_BYTES(CHANNELS, GROUPS));
static uint8_t ring[BITFLOCK_QUEUE_BYTES(CHANNELS, QUEUED)];
static bitflock_detector detector;
static bitflock_queue queue;

/* Stands in for a port of eight pins that follow one signal, each wrong a quarter of the time. */
static uint8_t read_port(void) {
  static uint32_t state = 1;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return (uint8_t)((state >> 31 ? 0xFFU : 0U) ^ (state & state >> 8));
}

/* On a board this is a timer's interrupt handler. */
static void on_timer(void) {
  uint8_t sample[BITFLOCK_SAMPLE_BYTES(CHANNELS)];
  sample[0] = read_port();
  sample[1] = read_port();
  bitflock_queue_push(&queue, sample);
}

int main(void) {
  static const bitflock_stage* const stages[] = {&bitflock_binary_input, NULL};
  const bitflock_config config = bitflock_default_config(CHANNELS);
  if (bitflock_init(&detector, &config, stages, memory, sizeof memory) != BITFLOCK_OK) return 1;
  if (bitflock_queue_init(&queue, CHANNELS, ring, sizeof ring) != BITFLOCK_OK) return 1;

  for (int turn = 0; bitflock_get_result(&detector).verdict != BITFLOCK_VERDICT_SETTLED; ++turn) {
    if (turn == 100000) return 2;
    on_timer();
    if (bitflock_drain(&detector, &queue) != BITFLOCK_OK) return 3;
    const bitflock_status status = bitflock_poll(&detector, 5000);
    if (status != BITFLOCK_OK && status != BITFLOCK_IN_PROGRESS && status != BITFLOCK_IDLE) return 3;
  }

  const uint8_t first = bitflock_get_channel(&detector, 0).group;
  for (uint32_t channel = 0; channel < CHANNELS; ++channel) {
    if ((bitflock_get_channel(&detector, channel).group == first) != (channel < 8)) return 4;
  }
  return 0;
}
