#include "ir/backend_config.h"

#include <charconv>

#include "base/format.h"

namespace hlotool {

std::optional<Dims> ConfigIntegers(const Instruction& inst, std::string_view key) {
  return IntegersAfter(inst.Get(attr::kBackendConfig).text, key);
}

std::optional<Dims> IntegersAfter(std::string_view text, std::string_view key) {
  const size_t start = text.find(Format("\"{}\"", key));
  if (start == text.npos) return std::nullopt;
  text.remove_prefix(start + key.size() + 2);
  text = text.substr(0, text.find_first_of("]}"));
  Dims numbers;
  for (size_t at = 0; (at = text.find_first_of("-0123456789", at)) != text.npos;) {
    const auto [end, error] =
        std::from_chars(text.data() + at, text.data() + text.size(), numbers.emplace_back());
    if (error != std::errc()) return std::nullopt;
    at = end - text.data();
  }
  return numbers;
}

std::string_view ConfigWord(const Instruction& inst, std::string_view key) {
  std::string_view text = inst.Get(attr::kBackendConfig).text;
  size_t start = text.find(Format("\"{}\"", key));
  start = start != text.npos ? start + 1 : text.find(Format("{} =", key));
  if (start == text.npos) return "";
  text.remove_prefix(start + key.size());
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("\":= \n")));
  return text.substr(0, text.find_first_of("\",} \n"));
}

double ConfigNumber(const Instruction& inst, std::string_view key, double if_absent) {
  const std::string_view word = ConfigWord(inst, key);
  std::from_chars(word.data(), word.data() + word.size(), if_absent);
  return if_absent;
}

}  // namespace hlotool
