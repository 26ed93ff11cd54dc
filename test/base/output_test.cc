#include "base/output.h"

#include <filesystem>

#include "base/failure.h"
#include "harness/catch.h"
#include "harness/scratch_folder.h"

namespace hlotool {
namespace {

namespace fs = std::filesystem;

TEST_CASE("A file changes only on Commit", "[base]") {
  const ScratchFolder folder;
  const std::string path = folder.Write("out", "old");
  const bool commits = GENERATE(false, true);
  {
    FileOutput file(path);
    file.Write("ne");
    file.Write("w");
    CHECK(folder.Read("out") == "old");
    if (commits) file.Commit();
  }
  CHECK(folder.Read("out") == (commits ? "new" : "old"));
  CHECK(folder.FileCount() == 1);
}

TEST_CASE("Long writes land whole, and room that is reserved is no part of the file", "[base]") {
  const ScratchFolder folder;
  std::string text;
  for (int i = 0; text.size() < 1'000'000; ++i) text += std::to_string(i);
  FileOutput file(folder.Path("out"));
  file.Reserve(8 << 20);
  file.Write(text);
  file.WriteAt(std::ssize(text), text);
  file.Commit();
  const bool is_whole = folder.Read("out") == text + text;
  CHECK(is_whole);
}

TEST_CASE("Replacing a file keeps its permissions and links to it", "[base]") {
  const ScratchFolder folder;
  fs::permissions(folder.Write("target", "old"), fs::perms::owner_all);
  fs::create_symlink("target", folder.Path("link"));
  FileOutput file(folder.Path("link"));
  file.Write("new");
  file.Commit();
  CHECK(fs::is_symlink(folder.Path("link")));
  CHECK(folder.Read("target") == "new");
  CHECK(fs::status(folder.Path("target")).permissions() == fs::perms::owner_all);
}

TEST_CASE("A place that cannot be written is a Failure", "[base]") {
  const ScratchFolder folder;
  CHECK_THROWS_AS(FileOutput(folder.Path("missing/out")), Failure);
  CHECK_THROWS_AS(FileOutput(folder.Path(".")), Failure);
  CHECK(folder.FileCount() == 0);
}

}  // namespace
}  // namespace hlotool
