// Finding plugins, skipping broken ones, and choosing a device.
#include "fake_backend.hpp"

namespace tenon::test {
namespace {

class Discovery : public CoreTest {
 protected:
  void add_manifest(const std::string& file, const std::string& name, const std::string& library,
                    const std::string& more = "abi: '1.0'") const {
    home.write(file, "name: " + name + "\nlibrary: " + library + "\n" + more);
  }

  const std::string cpu_library = build_path("lib/tenon/plugins/tenon-cpu.so");
};

Names ids_of(const std::vector<Device>& devices) {
  Names ids(devices.size());
  std::ranges::transform(devices, ids.begin(), &Device::id);
  return ids;
}

TEST_F(Discovery, TheVariableComesFirstThenTheSettingThenTheLibrarysFolder) {
  for (const std::string folder : {"first", "second", "config/tenon/third"})
    add_manifest(folder + "/any.yaml", "twin", "twin.so");
  set("TENON_PLUGIN_PATH", (home.path() / "first::").string() + (home.path() / "second").string());
  const Engine engine = configured("plugin_paths: [third]");
  EXPECT_THAT(engine.plugin_directories(),
              ElementsAre(home.path() / "first", home.path() / "second", home.path() / "config/tenon/third",
                          build_path("lib/tenon/plugins")));
  EXPECT_EQ(engine.probe("twin").library, home.path() / "first/twin.so");
  EXPECT_EQ(std::ranges::count(engine.plugins(), PluginStatus::shadowed, &PluginInfo::status), 2);

  set("TENON_PLUGIN_PATH", ".");
  EXPECT_TRUE(throws(ErrorKind::configuration, {"not an absolute path"}, [&] { (void)layered(); }));
}

TEST_F(Discovery, NamingADeviceLoadsOnlyItsPlugin) {
  fs::remove(home.path() / "etc/tenon.yaml");
  const Engine engine = configured();
  EXPECT_THAT(read_file("/proc/self/maps"), testing::Not(HasSubstr("tenon-opencl.so")));
  (void)engine.device("cpu");
  for (const PluginInfo& plugin : engine.plugins())
    EXPECT_EQ(plugin.status, plugin.name == "cpu" ? PluginStatus::ready : PluginStatus::not_loaded) << plugin.name;
  EXPECT_THAT(read_file("/proc/self/maps"), testing::Not(HasSubstr("LLVM")));
}

TEST_F(Discovery, ABrokenPluginIsSkippedWithItsReason) {
  const std::string whole = read_file(cpu_library);
  std::string foreign = whole;
  foreign[4] = 1;  // ELFCLASS32
  std::string needy = whole;
  needy.replace(needy.find("libc.so.6"), 9, "libq.so.6");
  const std::tuple<std::string, std::string, std::string> libraries[] = {
      {"truncated", whole.substr(0, 16384), "the file is truncated"},
      {"foreign", foreign, "wrong ELF class"},
      {"needy", needy, "libq.so.6: cannot open shared object file"},
      {"nameless", read_file(build_path("lib/libtenon.so")), "does not export tenon_plugin_entry"}};
  std::map<std::string, std::string> reasons{{"absent", "No such file"},
                                             {"future", "built for ABI 2.0, but this Tenon has ABI 1."},
                                             {"typo", "typo.yaml:4: unknown key 'rnak' in the manifest; did you mean"},
                                             {"garbled", "garbled.yaml:1: invalid YAML"}};
  for (const auto& [name, content, reason] : libraries) {
    add_manifest("plugins/" + name + ".yaml", name, home.write(name + ".so", content));
    reasons[name] = reason;
  }
  add_manifest("plugins/absent.yaml", "absent", "absent.so");
  add_manifest("plugins/future.yaml", "future", cpu_library, "abi: '2.0'\nnew_key: 1");
  add_manifest("plugins/typo.yaml", "typo", cpu_library, "abi: '1.0'\nrnak: 1");
  home.write("plugins/garbled.yaml", "{");
  const Engine engine = configured("{plugin_paths: [~/plugins], log: {level: off}}");
  EXPECT_THAT(ids_of(engine.devices()), ElementsAre("fake:0", "cpu:0"));
  for (const auto& [name, reason] : reasons) {
    EXPECT_EQ(engine.probe(name).status, PluginStatus::failed) << name;
    EXPECT_THAT(engine.probe(name).reason, HasSubstr(reason));
  }
}

TEST_F(Discovery, ADriverThatFailedIsTriedAgainAndWarnsOnce) {
  const Engine engine = configured();
  fake.during_open = [&] {
    if (fake.opened <= 3) throw sdk::Error(TENON_OUT_OF_MEMORY, "the device is full");
  };
  const std::string log = log_of([&] {
    EXPECT_EQ(engine.device().id(), "cpu:0");
    EXPECT_THAT(ids_of(engine.devices()), ElementsAre("cpu:0"));
    EXPECT_TRUE(throws(ErrorKind::unavailable, {"the device is full"}, [&] { (void)engine.device("fake"); }));
    EXPECT_EQ(engine.probe("fake").status, PluginStatus::failed);
  });
  EXPECT_THAT(log, HasSubstr("the device is full"));
  EXPECT_EQ(std::ranges::count(log, '\n'), 1);
  EXPECT_EQ(engine.device("gpu").id(), "fake:0");
  EXPECT_EQ(engine.probe("fake").reason, "");
  EXPECT_EQ(engine.device().id(), "cpu:0");
  EXPECT_EQ(fake.opened, 4);
}

TEST_F(Discovery, ADriverThatIsStartingHoldsUpNoOtherBackend) {
  const Engine engine = configured();
  std::future<Device> other;
  fake.during_open = [&] {
    other = std::async(std::launch::async, [&] { return engine.device("cpu"); });
    EXPECT_EQ(other.wait_for(20s), std::future_status::ready);
  };
  (void)engine.device("fake");
  EXPECT_EQ(other.get().id(), "cpu:0");
}

TEST_F(Discovery, RankingIgnoresTheOrderOfArrivalAndCountsTwinsOnce) {
  const std::tuple<std::string, std::string, int> backends[] = {
      {"low", "[accelerator Npu, cpu Host, gpu Twin]", 1}, {"high", "[gpu Twin]", 500}, {"also", "[gpu Other]", 500}};
  for (const auto& order : {std::array{0, 1, 2}, std::array{2, 1, 0}}) {
    const Engine engine = layered();
    for (const int index : order)
      std::apply([&](const auto&... parts) { add_fake_backend(engine, parts...); }, backends[index]);
    EXPECT_THAT(ids_of(engine.devices()), ElementsAre("also:0", "high:0", "low:2", "cpu:0", "low:1", "low:0"));
    EXPECT_EQ(engine.device("high").info().uuid, engine.device("low:2").info().uuid);
    EXPECT_EQ(engine.info().device_count, 4);
  }
}

TEST_F(Discovery, EveryFormOfSelectorFindsItsDevice) {
  const Engine engine = configured("backends: {fake: {devices: [cpu Host, gpu Acme A100, gpu Acme B200]}}");
  const std::pair<std::string, std::string> found[] = {
      {"", "fake:1"},         {"gpu", "fake:1"},       {"fake", "fake:1"},   {"fake:2", "fake:2"},
      {"fake:cpu", "fake:0"}, {"fake:b200", "fake:2"}, {" CPU:0 ", "cpu:0"}, {"fake:local_rank", "fake:1"}};
  for (const auto& [selector, id] : found) EXPECT_EQ(engine.device(selector).id(), id) << selector;
  const std::pair<std::string, std::string> missing[] = {{"fake:3", "fake has only fake:0 (Host, cpu), fake:1"},
                                                         {"fake:c300", "fake:c300 is unavailable"},
                                                         {"cpu:gpu", "cpu has only cpu:0"},
                                                         {"faek", "did you mean 'fake'"}};
  for (const auto& entry : missing)
    EXPECT_TRUE(throws(ErrorKind::unavailable, {entry.second}, [&] { (void)engine.device(entry.first); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"not a device selector"}, [&] { (void)engine.device("fake:"); }));
  EXPECT_TRUE(throws(ErrorKind::unavailable, {"there is no GPU"}, [&] { (void)layered().device("gpu"); }));
}

TEST_F(Discovery, TheLocalRankOfTheInnermostLauncherPicksTheDevice) {
  const auto chosen = [&] {
    return configured("backends: {fake: {devices: [gpu A, gpu B, gpu C]}}").device("fake:local_rank").info().index;
  };
  for (std::size_t rank = 1;
       const char* launcher : {"SLURM_LOCALID", "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "LOCAL_RANK"}) {
    set(launcher, std::to_string(rank));
    EXPECT_EQ(chosen(), rank++ % 3) << launcher;
  }
  set("LOCAL_RANK", "first");
  EXPECT_TRUE(throws(ErrorKind::configuration, {"LOCAL_RANK", "'first'"}, chosen));
}

TEST_F(Discovery, TheDefaultIsTheFirstListedThatExistsAndNeverAnother) {
  EXPECT_EQ(configured("default_device: [abacus, 'fake:1', cpu, fake]").device().id(), "cpu:0");
  set("TENON_DEVICE", "abacus,fake:1");
  EXPECT_TRUE(throws(ErrorKind::unavailable, {"abacus is unavailable", "fake:1 is unavailable"},
                     [&] { (void)configured("default_device: cpu").device(); }));
}

}  // namespace
}  // namespace tenon::test
