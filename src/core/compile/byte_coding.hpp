// Numbers, texts and lists as the bytes of a file, and back.
#pragma once

#include "core/error.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace ga {

static_assert(std::endian::native == std::endian::little);

struct Encoder {
  std::string bytes;

  static bool has_more() { return true; }
  void field(uint64_t number) {
    bytes.append(reinterpret_cast<const char *>(&number), sizeof number);
  }
  void field(const std::string &text) {
    field(text.size());
    bytes += text;
  }
  template <class Item, class Visit>
  void list(const std::vector<Item> &items, Visit visit) {
    field(items.size());
    for (const Item &item : items) visit(item);
  }
};

struct Decoder {
  std::string_view rest;
  std::string_view name;

  bool has_more() const { return !rest.empty(); }
  std::string_view take(size_t size) {
    if (size > rest.size()) fail(GA_VALUE_ERROR, "{} is truncated: the file was cut short", name);
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }
  uint64_t number() {
    uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  void field(size_t &value) { value = number(); }
  void field(int &value) { value = static_cast<int>(number()); }
  void field(std::string &text) { text = take(number()); }
  template <class Item, class Visit>
  void list(std::vector<Item> &items, Visit visit) {
    for (uint64_t count = number(); count > 0; --count) visit(items.emplace_back());
  }
};

} // namespace ga
