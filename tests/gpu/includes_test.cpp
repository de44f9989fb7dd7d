#include <tenon/sdk/includes.hpp>

#include "helpers.hpp"

namespace tenon::test {
namespace {

using testing::Contains;

TEST(PossibleIncludes, ListsEveryPlaceOfEveryBranch) {
  const TemporaryDirectory first;
  const TemporaryDirectory second;
  const auto outer = second.write("sub dir/outer.h", "#  include <inner.h>\r\n#include \"outer.h\"");
  const auto inner = second.write("sub dir/inner.h", "int x;");
  const auto files = sdk::possible_includes(
      {.text = "#if 0\n#include \"sub dir/outer.h\"\n#endif\n#if __has_include(<maybe.h>)\n#endif",
       .include_paths = {first.path(), second.path()}});
  ASSERT_TRUE(files);
  EXPECT_THAT(*files, Contains(sdk::Dependency{outer, read_file(outer), true}));
  EXPECT_THAT(*files, Contains(sdk::Dependency{inner, "int x;", true}));
  EXPECT_THAT(*files, Contains(sdk::Dependency{first.path() / "sub dir/outer.h", "", false}));
  EXPECT_THAT(*files, Contains(sdk::Dependency{first.path() / "maybe.h", "", false}));
}

TEST(PossibleIncludes, AreUnknownWhereAMacroOrAFlagNamesThem) {
  EXPECT_FALSE(sdk::possible_includes({.text = "#include NAME"}));
  EXPECT_FALSE(sdk::possible_includes({.headers = {{"a.h", "#include NAME"}}}));
  EXPECT_FALSE(sdk::possible_includes({.extra_flags = {"-I/opt"}}));
  EXPECT_THAT(sdk::possible_includes({.text = "// These include the edges.\nint include;"}),
              testing::Optional(testing::IsEmpty()));
}

TEST(PossibleIncludes, AChangeDuringTheBuildKeepsItOutOfTheCache) {
  const TemporaryDirectory folder;
  folder.write("a.h", "1");
  const sdk::Source source{.text = "#include \"a.h\"", .include_paths = {folder.path()}};
  const auto before = sdk::possible_includes(source);
  folder.write("a.h", "2");
  sdk::Artifact artifact;
  sdk::set_dependencies(artifact, source, before);
  EXPECT_EQ(artifact.flags, TENON_ARTIFACT_UNCACHEABLE);
}

}  // namespace
}  // namespace tenon::test
