// A kernel computes one instruction on whole arrays.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "ir/module.h"
#include "tensor/tensor.h"

namespace hlotool {

// An array, a tuple, or a token, which holds nothing.
struct Value {
  Tensor array;
  std::shared_ptr<std::vector<Value>> elements;  // Of a tuple. Shared by copies.

  Value() = default;
  Value(Tensor tensor) : array(std::move(tensor)) {}
  static Value Tuple(std::vector<Value> elements) {
    Value tuple;
    tuple.elements = std::make_shared<std::vector<Value>>(std::move(elements));
    return tuple;
  }
};

Value ZerosOf(const Shape& shape);
// Its arrays, in order.
std::vector<Tensor> ArraysOf(const Value& value);

// Runs the computations that an instruction calls.
class Runner {
 public:
  virtual Value Run(CompId computation, std::vector<Value> arguments) = 0;

 protected:
  ~Runner() = default;
};

// The instruction is valid. Its float operands and result may still differ in precision.
struct KernelCall {
  const Module& module;
  const Instruction& inst;
  // The kernel's own: one that is not shared is at its last use, and may be changed or returned.
  std::span<Value> operands;
  // As declared, but with the sizes that dynamic dimensions have in this run.
  const Shape& result;
  Runner& runner;

  Tensor& operand(size_t index) const { return operands[index].array; }
};

struct KernelRow {
  Opcode opcode;
  Value (*kernel)(const KernelCall&);
};

// Each family of kernels is one function that returns its rows.
#define HLOTOOL_KERNELS(Family) std::span<const KernelRow> Family();
#include "evaluate/kernels.def"
#undef HLOTOOL_KERNELS

}  // namespace hlotool
