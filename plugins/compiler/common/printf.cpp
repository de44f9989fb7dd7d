// OpenCL C's vector conversions are spelled out while compiling, which leaves a format that C understands.
//
//   printf("%v2hlf", v)   =>   printf("%f,%f", (double)v.x, (double)v.y)
#include "common/printf.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "common/editing.hpp"
#include "common/program.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

struct Message {
  std::string format;
  SmallVector<Value*> arguments;
};

Value* promote(IRBuilder<>& builder, Value* value, bool is_signed) {
  Type* type = value->getType();
  if (type->isPointerTy()) return builder.CreateAddrSpaceCast(value, builder.getPtrTy());
  if (type->isFloatingPointTy()) return builder.CreateFPExt(value, builder.getDoubleTy());
  return type->isIntegerTy() && type->getIntegerBitWidth() < 32
             ? builder.CreateIntCast(value, builder.getInt32Ty(), is_signed)
             : value;
}

/// C takes integers and reals from different registers, so one of the wrong kind would shift the later arguments. As on
/// a GPU, its bits are read as the conversion's kind.
Value* reinterpret_for(IRBuilder<>& builder, char letter, Value* value) {
  const bool wants_real = StringRef("aefg").contains_insensitive(letter);
  if (wants_real == value->getType()->isFloatingPointTy()) return value;
  if (!wants_real)
    return builder.CreateBitCast(builder.CreateFPExt(value, builder.getDoubleTy()), builder.getInt64Ty());
  Value* bits = value->getType()->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt64Ty())
                                                : builder.CreateZExtOrTrunc(value, builder.getInt64Ty());
  return builder.CreateBitCast(bits, builder.getDoubleTy());
}

/// Appends one conversion for each element of the value. The value's own type sets the length, as GPUs know no "hh".
void add_conversion(IRBuilder<>& builder, Message& message, StringRef style, StringRef length, char letter,
                    Value* value) {
  const bool is_signed = letter == 'd' || letter == 'i';
  const auto* vector = dyn_cast<FixedVectorType>(value->getType());
  for (std::uint64_t index = 0; index < (vector != nullptr ? vector->getNumElements() : 1); ++index) {
    Value* element =
        reinterpret_for(builder, letter, vector != nullptr ? builder.CreateExtractElement(value, index) : value);
    if (element->getType()->isIntegerTy(32) && (length == "h" || length == "hh")) {
      element = builder.CreateTrunc(element, builder.getIntNTy(length == "h" ? 16 : 8));
    }
    message.format += ((index > 0 ? ",%" : "%") + style +
                       (element->getType()->isIntegerTy(64) && letter != 'c' ? "ll" : "") + Twine(letter))
                          .str();
    message.arguments.push_back(promote(builder, element, is_signed));
  }
}

Message expand(IRBuilder<>& builder, StringRef format, ArrayRef<Value*> given) {
  const Regex conversion("%([-+ #0-9.*]*)(v[0-9]+)?([hlLzjt]*)([a-zA-Z%])");
  Message message;
  for (SmallVector<StringRef> parts; conversion.match(format, &parts);) {
    message.format.append(format.begin(), parts[0].begin());
    format = format.drop_front(parts[0].end() - format.begin());
    const char letter = parts[4].front();
    const std::size_t stars = parts[1].count('*');
    // A conversion without its argument is printed as text, and so is one that would follow a wrong pointer.
    if (letter == '%' || given.size() <= stars) {
      message.format += letter == '%' ? "%%" : "%" + parts[0].str();
      continue;
    }
    if (letter == 'n' || (toLower(letter) == 's' && !given[stars]->getType()->isPointerTy())) {
      message.format += "%" + parts[0].str();
    } else {
      append_range(message.arguments, given.take_front(stars));
      add_conversion(builder, message, parts[1], parts[3], letter, given[stars]);
    }
    given = given.drop_front(stars + 1);
  }
  message.format += format;
  return message;
}

void call_host(IRBuilder<>& builder, Module& module, Value* format, SmallVector<Value*> arguments) {
  Type* pointer = builder.getPtrTy();
  Value* output = builder.CreateLoad(pointer, module.getOrInsertGlobal("stdout", pointer));
  arguments.insert(arguments.begin(), {output, format});
  builder.CreateCall(
      module.getOrInsertFunction("fprintf", FunctionType::get(builder.getInt32Ty(), {pointer, pointer}, true)),
      arguments);
  builder.CreateCall(module.getOrInsertFunction("fflush", builder.getInt32Ty(), pointer), output);
}

void call_driver(IRBuilder<>& builder, Module& module, Value* format, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  StructType* record = StructType::get(module.getContext(), types);
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst* packed = IRBuilder<>(&entry, entry.begin()).CreateAlloca(record);
  packed->setAlignment(Align(8));
  for (const auto& [index, argument] : enumerate(arguments))
    builder.CreateStore(argument, builder.CreateStructGEP(record, packed, index));
  builder.CreateCall(
      module.getOrInsertFunction("vprintf", builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy()),
      {format, packed});
}

void print(IRBuilder<>& builder, Value* format, SmallVector<Value*> arguments, tenon_target target) {
  Module& module = *builder.GetInsertBlock()->getModule();
  if (StringRef text; getConstantStringInfo(format, text)) {
    Message message = expand(builder, text, arguments);
    format = builder.CreateGlobalString(message.format, "format", global_space);
    arguments = std::move(message.arguments);
  }
  format = builder.CreateAddrSpaceCast(format, builder.getPtrTy());
  target == TENON_TARGET_PTX ? call_driver(builder, module, format, arguments)
                             : call_host(builder, module, format, arguments);
}

/// A format that is one of several literals gets a call for each, and one for whatever else it may be.
void lower_call(CallInst& call, tenon_target target) {
  Value* format = call.getArgOperand(0);
  const SmallVector<Value*> arguments(drop_begin(call.args()));
  SmallVector<const Value*> candidates;
  if (!isa<Constant>(format)) getUnderlyingObjects(format, candidates);
  IRBuilder<> builder(&call);
  for (const Value* candidate : candidates) {
    if (!isa<GlobalVariable>(candidate) || candidate->getType() != format->getType()) continue;
    auto* literal = const_cast<Value*>(candidate);
    Instruction* matches = nullptr;
    Instruction* differs = nullptr;
    Value* is_literal = builder.CreateICmpEQ(format, literal);
    SplitBlockAndInsertIfThenElse(is_literal, builder.GetInsertPoint(), &matches, &differs);
    builder.SetInsertPoint(matches);
    print(builder, literal, arguments, target);
    builder.SetInsertPoint(differs);
  }
  print(builder, format, arguments, target);
  replace(call, builder.getInt32(0));
}

}  // namespace

void lower_printf(Module& module, tenon_target target) {
  Function* printf = module.getFunction("printf");
  if (printf == nullptr) return;
  for (User* user : make_early_inc_range(printf->users())) lower_call(*cast<CallInst>(user), target);
}

}  // namespace tenon::compiler
