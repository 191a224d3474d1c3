#include "intercept/call.hpp"

#include <cerrno>
#include <utility>

namespace glferry::check {
namespace {

// The running call's return address and its place. An exception from a callback ends the call with no word, and the
// stack then shows that.
struct Running {
  const Word* place = nullptr;
  Word address = 0;
};
thread_local Running running;

}  // namespace

static_assert(sizeof(Binding) == 24 && sizeof(Registers) == 80);

asm(R"(
  .pushsection .text
  .globl glferry_enter
  .hidden glferry_enter
  .type glferry_enter, @function
glferry_enter:
  .cfi_startproc
  sub $88, %rsp
  .cfi_adjust_cfa_offset 88
  mov %rdi, 0(%rsp)
  mov %rsi, 8(%rsp)
  mov %rdx, 16(%rsp)
  mov %rcx, 24(%rsp)
  mov %r8, 32(%rsp)
  mov %r9, 40(%rsp)
  movsd %xmm0, 48(%rsp)
  movsd %xmm1, 56(%rsp)
  movsd %xmm2, 64(%rsp)
  movsd %xmm3, 72(%rsp)
  mov %r11, %rdi
  mov %r10, %rsi
  mov %rsp, %rdx
  lea 96(%rsp), %rcx
  call glferry_dispatch
  add $88, %rsp
  .cfi_adjust_cfa_offset -88
  ret
  .cfi_endproc
  .popsection
)");

Call::Call(const Binding& binding, const Registers& registers, const Word* stack)
    : binding_(binding), registers_(registers), stack_(stack), errno_(errno) {}

// The System V ABI lets a function be given more arguments than it takes. The longest, glCopyImageSubData, has 15.
Word Call::forward() {
  if (forwarded_) return result_;
  using Function = Word (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                            double, double, double, double);
  const auto& [r, f] = registers_;
  const Word* s = stack_;
  errno = errno_;
  result_ = reinterpret_cast<Function>(binding_.target.load())(
      r[0], r[1], r[2], r[3], r[4], r[5], s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], f[0], f[1], f[2], f[3]);
  errno_ = errno;
  forwarded_ = true;
  return result_;
}

Word Call::forward_watching() {
  const Running outer = std::exchange(running, {});
  forward();
  running = outer;
  return result_;
}

bool Call::is_running() {
  return running.place > static_cast<const Word*>(__builtin_frame_address(0)) && *running.place == running.address;
}

Word Call::dispatch() {
  if (running.place != stack_top() && is_running()) return forward();
  running = {stack_top(), *stack_top()};
  binding_.hook->handler(*this);
  forward();
  running = {};
  errno = errno_;
  return result_;
}

}  // namespace glferry::check
