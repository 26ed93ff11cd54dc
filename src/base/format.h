// fmt's formatting behind a light header: its engine is compiled once, in format.cc.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace hlotool {
namespace format_detail {

std::string Render(fmt::string_view pattern, fmt::format_args arguments);

// A value that has a ToString is formatted as that text.
template <class T>
decltype(auto) Plain(const T& value) {
  if constexpr (requires { ToString(value); }) {
    return ToString(value);
  } else {
    return (value);
  }
}

template <class T>
using PlainType = std::remove_reference_t<decltype(Plain(std::declval<const T&>()))>;

template <class... Args>
std::string RenderPlain(fmt::string_view pattern, const Args&... arguments) {
  return Render(pattern, fmt::make_format_args(arguments...));
}

}  // namespace format_detail

// A format string, checked at compile time against its arguments.
template <class... Args>
using Pattern = fmt::format_string<const format_detail::PlainType<Args>&...>;

template <class... Args>
std::string Format(Pattern<Args...> pattern, const Args&... arguments) {
#if FMT_VERSION >= 100000
  const fmt::string_view text = pattern.get();
#else
  const fmt::string_view text = pattern;
#endif
  return format_detail::RenderPlain(text, format_detail::Plain(arguments)...);
}

// "2,3,4".
std::string Join(std::span<const int64_t> numbers, std::string_view separator = ",");

// "a, b, c".
std::string Join(std::span<const std::string_view> words, std::string_view separator = ", ");
std::string Join(std::span<const std::string> words, std::string_view separator = ", ");

// "1 operand", "2 operands".
std::string Counted(uint64_t count, std::string_view noun);

}  // namespace hlotool
