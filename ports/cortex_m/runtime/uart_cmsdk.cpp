// Arm's CMSDK UART, as on the MPS2 and MPS3 boards.

#include "board.hpp"
#include "registers.hpp"
#include "uart.hpp"

namespace board {
namespace {

constexpr std::uintptr_t kData = kUartAddress;
constexpr std::uintptr_t kState = kUartAddress + 0x04;
constexpr std::uintptr_t kControl = kUartAddress + 0x08;
constexpr std::uintptr_t kClearInterrupt = kUartAddress + 0x0C;
constexpr std::uintptr_t kDivider = kUartAddress + 0x10;

// The same bits mean "enabled" in kControl, "full" in kState and "clear" in kClearInterrupt.
constexpr std::uint32_t kTransmit = 1;
constexpr std::uint32_t kReceive = 2;
constexpr std::uint32_t kReceiveInterrupt = 8;

}  // namespace

extern "C" void uart_receive_handler() {
  reg(kClearInterrupt) = kReceive;
  while ((reg(kState) & kReceive) != 0) on_uart_byte(static_cast<std::uint8_t>(reg(kData)));
}

void start_uart() {
  reg(kDivider) = kTicksPerSecond / 115'200;
  reg(kControl) = kTransmit | kReceive | kReceiveInterrupt;
  enable_interrupt(kUartReceiveIrq);
}

void uart_write(const char* text) {
  for (; *text != '\0'; ++text) {
    while ((reg(kState) & kTransmit) != 0) continue;
    reg(kData) = static_cast<std::uint8_t>(*text);
  }
}

}  // namespace board
