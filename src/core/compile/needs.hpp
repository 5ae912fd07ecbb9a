// Decides which declarations of a CUDA source its device code may need, by their names alone.
#pragma once

#include "core/compile/outline.hpp"

namespace ga {

struct OutlinedFile {
  FileTokens text;
  std::vector<Piece> pieces{};
  /// Included inside a declaration, so that its text is a part of that one, and it has no pieces.
  bool is_fragment = false;

  /// Those that come just before one of the tokens from `first` to `last`.
  std::span<const FileTokens::Directive> directives_at(size_t first, size_t last) const;
};

/// One for each file of the unit. Only the user's have pieces.
std::vector<OutlinedFile> outline_files(const Unit &unit, const Vocabulary &words);

/// How much of a piece stays.
enum class Share { nothing, head, all };

class Needs {
public:
  /// `expressions` are further uses. With `marks_all`, what has no mark is device code too.
  Needs(const std::vector<OutlinedFile> &files, const Vocabulary &words,
        const std::vector<std::string> &expressions, bool marks_all);

  Share share_of(const Piece &piece) const;
  bool uses(std::string_view name) const { return used_.contains(name); }
  /// Whether device code uses the name, and would find something else if a variable were left out.
  bool may_be_hidden(std::string_view name) const;
  bool uses_fragment(size_t file) const { return fragments_used_.contains(file); }

private:
  struct Place {
    const OutlinedFile *file;
    const Piece *piece;
    bool is_member;
  };

  void note_declared(const Piece &piece);
  void consider(const Place &place);
  void consider_member(const Place &place);
  void consider_function(const Place &place);
  void wait_for_operands(const Place &place);
  bool is_host_class(const Place &place) const;
  bool needs_host_type(const Place &place) const;
  Share wanted_share(const Place &place) const;

  void keep(const Place &place);
  void use(const OutlinedFile &file, size_t start, size_t end);
  void use(std::string_view word, bool is_member, bool is_call);
  void use_directives(std::span<const FileTokens::Directive> directives);
  void use_pasted_names();
  void settle();

  /// The pieces that stay once a name is used: in any way, outside a member access, or in a call.
  struct Waiting {
    std::multimap<std::string_view, Place> members, names, calls;
  };

  const std::vector<OutlinedFile> &files_;
  const Vocabulary &words_;
  bool marks_all_;
  std::map<std::string_view, size_t> declarations_; ///< Counted by name.
  std::set<std::string_view> types_;                ///< With the enumerators.
  std::set<std::string_view> constants_;
  std::set<std::string_view> primaries_; ///< Declared other than by a specialisation.
  /// Each with its class first.
  std::set<std::pair<std::string_view, std::string_view>> device_members_;

  Waiting waiting_;
  std::vector<Place> ready_;
  std::vector<std::string_view> macros_ready_;
  std::set<std::string_view> used_;
  std::set<size_t> fragments_used_;
  bool pastes_ = false;
  std::map<const Piece *, Share> shares_;
};

} // namespace ga
