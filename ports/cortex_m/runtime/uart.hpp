#pragma once

#include <cstdint>

// The board's first UART, at 115,200 baud.
namespace board {

// From now on the receive interrupt hands each byte to on_uart_byte().
void start_uart();
// Waits until the UART has taken the text.
void uart_write(const char* text);

// The application defines this. It runs in the interrupt.
void on_uart_byte(std::uint8_t byte);

}  // namespace board
