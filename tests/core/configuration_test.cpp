// The layers, what a file may hold, and the files that ship.
#include <nlohmann/json.hpp>
#include <sstream>

#include "fake_backend.hpp"

namespace tenon::test {
namespace {

using Configuration = CoreTest;

TEST_F(Configuration, EachLayerWinsOverThoseBeforeIt) {
  const auto in_force = [&](std::vector<SettingOverride> settings = {}) {
    const Setting setting = setting_of(layered(std::move(settings)), "cache.directory");
    return Names{setting.values.at(0), setting.origin};
  };
  EXPECT_THAT(in_force(), ElementsAre(home.path() / ".cache/tenon", "default"));
  home.write("etc/conf.d/99-off.yaml.dpkg-old", "not: read");
  for (const std::string file :
       {"etc/tenon.yaml", "etc/conf.d/10-a.yaml", "etc/conf.d/20-b.yml", "config/tenon/tenon.yaml", "named.yaml"}) {
    const fs::path path = home.write(file, "cache:\n  directory: here\n");
    if (file == "named.yaml") set("TENON_CONFIG", path);
    EXPECT_THAT(in_force(), ElementsAre(path.parent_path() / "here", path.string() + ":2"));
  }
  set("TENON_CACHE_DIR", "/a: b #c");
  EXPECT_THAT(in_force(), ElementsAre("/a: b #c", "TENON_CACHE_DIR"));
  EXPECT_THAT(in_force({{"cache.directory", "~/x"}}), ElementsAre(home.path() / "x", "program"));
}

TEST_F(Configuration, LayersMergeByKeyAndAListIsReplacedWhole) {
  home.write("etc/tenon.yaml", "default_device: [a, b]\nbackends: {cpu: {threads: 3, vectorize: false}}");
  const Engine engine = configured("default_device: c\nbackends: {cpu: {threads: 5}}");
  EXPECT_THAT(setting_of(engine, "default_device").values, ElementsAre("c"));
  EXPECT_THAT(setting_of(engine, "backends.cpu.threads").values, ElementsAre("5"));
  EXPECT_THAT(setting_of(engine, "backends.cpu.vectorize").values, ElementsAre("false"));
  set("TENON_DEVICE", "d,e");
  EXPECT_THAT(setting_of(layered(), "default_device").values, ElementsAre("d", "e"));
  EXPECT_THAT(setting_of(layered({{"default_device", "f"}, {"default_device", "g"}}), "default_device").values,
              ElementsAre("f", "g"));
  EXPECT_EQ(setting_of(Engine(isolated_options()), "default_device").origin, "default");
}

TEST_F(Configuration, AFileAsPeopleSaveItMeansTheSame) {
  const std::string clean = "# größe\ncache:\n  max_size: 3MiB\n  enabled: false\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean.substr(clean.find('\n'))) utf16.append({letter, '\0'});
  for (const std::string& text : Names{clean, "\xEF\xBB\xBF" + clean, utf16, "---\n" + clean + "...\n\n",
                                       "cache:\r\n\r\n  max_size: 3 mib \r\n  enabled: False",
                                       "cache:\r  max_size: '3145728'\r  enabled: FALSE\rlog:\r"}) {
    set("TENON_CONFIG", home.write("my café/a b.yaml", text));
    EXPECT_THAT(setting_of(layered(), "cache.max_size").values, ElementsAre("3145728")) << text;
    EXPECT_THAT(setting_of(layered(), "cache.enabled").values, ElementsAre("false")) << text;
  }
  EXPECT_THAT(setting_of(configured("queue: {depth: 010}"), "queue.depth").values, ElementsAre("10"));
}

TEST_F(Configuration, AMistakeIsNamedWithItsFileAndLine) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x]";
  for (int level = 1; level < 10; ++level) {
    const std::string name = "a" + std::to_string(level);
    bomb.append("\n").append(name).append(": &").append(name).append(" [");
    for (int copy = 0; copy < 8; ++copy) bomb.append("*a").append(std::to_string(level - 1)).append(",");
    bomb += "]";
  }
  const std::pair<std::string, std::string> cases[] = {
      {"backends:\n  cpu:\n    thread: 2", ":3: unknown setting 'thread' in backends.cpu; did you mean 'threads'?"},
      {"\ncahce: {}", ":2: unknown setting 'cahce'; did you mean 'cache'?"},
      {"backends:\n  cpus: {threads: 2}", ":2: unknown backend 'cpus'; did you mean 'cpu'?"},
      {"default_device: [cpuu]", ":1: unknown backend 'cpuu'"},
      {"log: {}\nlog: {}", ":2: duplicate key 'log'"},
      {"log: {level: loud}", ":1: log.level cannot be 'loud'"},
      {"log: warn", ":1: 'log' must hold lines of the form"},
      {"cache:\n  enabled: 7", ":2: cache.enabled must be true or false"},
      {"cache:\n  max_size: 2G", ":2: cache.max_size must be a size"},
      {"cache:\n  max_size:", ":2: cache.max_size has no value"},
      {"compile: {optimization: 4}", ":1: compile.optimization must be at most 3"},
      {"backends: {cpu: {threads: [1]}}", ":1: backends.cpu.threads takes one value, not a list"},
      {"backends: {cpu: {threads: 1.5}}", ":1: backends.cpu.threads must be a whole number"},
      {"log: {}\n---\nlog: {}", ":2: a second YAML document"},
      {",", ":1: a second YAML document, or stray text"},
      {"log: &a [*a]", ":1: this alias refers to a value that contains it"},
      {"log: &a {}\ncache: {<<: *a}", ":2: merge keys"},
      {"log:\n\tlevel: warn", ":2: invalid YAML: illegal map value; line 2 is indented with a tab"},
      {"cache:\n  max_size:\u00a01\n  enabled: true", ":3: invalid YAML: illegal map value; line 2 holds a no-break"},
      {"log:\n  level:\u00a0warn", ":1: 'log' must hold lines of the form 'name: value', with a plain space"},
      {"```yaml\nlog: {}\n```", ":1: invalid YAML: unknown token; line 1 is a Markdown fence"},
      {"cache:\n  directory: \"/a\nlog: {}\n", ":2: invalid YAML: a quote, here or below, is never closed"},
      {"log: {}\n\x04", ":2: the control character 0x04"},
      {std::string("\xFF\xFE\0\xDC#\0", 6), ": the file is damaged UTF-16"},
      {"log: " + std::string(100'000, '['), ":1: "},
      {"log: " + std::string(20, '[') + std::string(20, ']'), ":1: values are nested deeper"},
      {bomb, ":6: the file, with its aliases expanded, is past the limit"},
      {std::string(2 << 20, ' '), ": the file is larger than the limit of 1 MiB"}};
  for (const auto& [text, message] : cases) {
    const std::string file = home.write("bad.yaml", text);
    set("TENON_CONFIG", file);
    EXPECT_TRUE(throws(ErrorKind::configuration, {file + message}, [&] { (void)layered(); }));
  }
  set("TENON_CONFIG", home.path() / "absent.yaml");
  EXPECT_TRUE(throws(ErrorKind::configuration, {"absent.yaml", "No such file"}, [&] { (void)layered(); }));
  set("TENON_CONFIG", std::nullopt);
  set("TENON_LOG", "degub");
  EXPECT_TRUE(throws(ErrorKind::configuration, {"TENON_LOG", "did you mean 'debug'"}, [&] { (void)layered(); }));
}

TEST_F(Configuration, APluginsSettingsAreCheckedOnlyWhereItIsInstalled) {
  const std::string file =
      home.write("config/tenon/tenon.yaml", "backends:\n  npu: {any: [thing]}\n  fake: {drivr: x}");
  EXPECT_THAT(check_configuration(file), ElementsAre(HasSubstr("'npu'"), HasSubstr("'fake'")));
  const Engine engine = layered();
  EXPECT_TRUE(throws(ErrorKind::configuration, {":3:", "did you mean 'driver'"}, [&] { add_fake_backend(engine); }));
  EXPECT_EQ(configured("backends: {fake: {devices: [gpu Mine]}}").device("fake").info().name, "Mine");
}

TEST_F(Configuration, TheExamplesAreValid) {
  for (const char* name : {"laptop", "multi-gpu-server", "ci"}) {
    EXPECT_NO_THROW(check_configuration(data_path("config") / (name + std::string(".yaml")))) << name;
  }
}

TEST_F(Configuration, TheDefaultFileStatesEveryDefault) {
  std::istringstream lines(read_file(data_path("config/tenon.yaml")));
  std::string active;
  for (std::string line; std::getline(lines, line);) {
    ASSERT_TRUE(line.empty() || line.starts_with('#')) << line;
    if (line.contains(':') && line.find(':') < line.find(' ', line.find_first_not_of("# ")) &&
        (line[1] != ' ' || (line.find_first_not_of("# ") % 2 == 1))) {
      active += line.substr(1) + "\n";
    }
  }
  fs::remove(home.path() / "etc/tenon.yaml");
  const Engine plain = layered();
  set("TENON_CONFIG", home.write("active.yaml", active));
  for (const Setting& setting : layered().configuration()) {
    EXPECT_EQ(setting.values, setting_of(plain, setting.key).values) << setting.key;
    EXPECT_EQ(setting.origin == "default", setting.key == "trace.file") << setting.key;
  }
}

TEST_F(Configuration, TheSchemaHasEverySettingWithItsDefaultAndBounds) {
  const auto schema = nlohmann::json::parse(read_file(data_path("config/tenon.schema.json")));
  fs::remove(home.path() / "etc/tenon.yaml");
  for (const Setting& setting : layered().configuration()) {
    SCOPED_TRACE(setting.key);
    nlohmann::json entry = schema;
    std::istringstream names(setting.key);
    for (std::string name; std::getline(names, name, '.');) entry = nlohmann::json(entry.at("properties").at(name));
    if (entry.contains("$ref")) entry = schema.at("definitions").at(setting.key.substr(setting.key.rfind('.') + 1));
    const auto with = [&](const nlohmann::json& value) {
      return layered({{setting.key, value.is_string() ? value.get<std::string>() : value.dump()}});
    };
    if (entry.contains("default")) {
      EXPECT_EQ(setting_of(with(entry["default"]), setting.key).values, setting.values);
    }
    for (const auto& [bound, step] : {std::pair{"minimum", -1}, {"maximum", 1}}) {
      if (!entry.contains(bound)) continue;
      EXPECT_NO_THROW(with(entry[bound]));
      EXPECT_THROW(with(entry[bound].get<int>() + step), ConfigurationError);
    }
  }
}

}  // namespace
}  // namespace tenon::test
