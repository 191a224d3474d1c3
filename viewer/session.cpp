#include "session.hpp"

#include <fmt/format.h>

#include <cstring>
#include <glferry/error.hpp>

namespace glferry::viewer_detail {
namespace {

std::filesystem::path frame_file(const std::filesystem::path& folder, int number) {
  return folder / fmt::format("{:06}.png", number);
}

void check(const ViewerOptions& options, const Site& site) {
  const auto refuse = [&site](const std::string& cause, const char* fix) {
    throw Error(ErrorCode::invalid_argument, "the Viewer was given a bad argument", "Viewer", site, cause, fix);
  };
  constexpr int largest = 16384;
  if (std::min(options.width, options.height) < 1 || std::max(options.width, options.height) > largest) {
    refuse(fmt::format("Its size is {} x {}.", options.width, options.height), "Give each side 1 to 16384 pixels.");
  }
  if (options.record_to.empty()) return;
  std::error_code error;
  std::filesystem::create_directories(options.record_to, error);
  if (error)
    refuse(fmt::format("The folder \"{}\" cannot be made: {}.", options.record_to, error.message()),
           "Record to another folder.");
  if (std::filesystem::exists(frame_file(options.record_to, 0), error)) {
    refuse(fmt::format("The folder \"{}\" holds an earlier recording.", options.record_to),
           "Remove that, or record to another folder.");
  }
}

/// Textures fit exactly. Buffers only grow, and with room to spare.
bool make_room(std::vector<ObjectSpec>& objects, const std::vector<ObjectSpec>& needed) {
  bool changed = false;
  for (std::size_t index = 0; index < objects.size(); ++index) {
    ObjectSpec& object = objects[index];
    if (object.is_texture ? object.texture.extent() == needed[index].texture.extent()
                          : object.count >= needed[index].count)
      continue;
    const std::size_t roomy = object.count + (object.count / 2);
    object = needed[index];
    object.count = std::max(object.count, roomy);
    changed = true;
  }
  return changed;
}

}  // namespace

void save(const Picture& picture, const std::string& file, const char* call, const Site& site) {
  if (write_png(picture, file)) return;
  throw Error(ErrorCode::invalid_argument, "the Viewer could not save a picture", call, site,
              fmt::format("\"{}\" cannot be written: {}.", file, std::strerror(errno)),
              "Check that its folder exists and has room.");
}

Session::Session(const ViewerOptions& options, const Site& site) : record_to_(options.record_to) {
  check(options, site);
  CUctx_st* const cuda_context = options.device != DeviceChoice::cpu ? current_cuda_context() : nullptr;
  const bool started = WindowThread::get().call([&] {
    screen_ = std::make_unique<Screen>(options, cuda_context, control, site);
    has_window = screen_->surface().has_window();
    context = &screen_->surface().ferry();
  });
  if (!started) {
    throw Error(ErrorCode::unsupported, "the Viewer has no window thread", "Viewer", site,
                "The process is exiting, or was forked from one that had a Viewer.",
                "Start the child with exec or spawn.");
  }
  WindowThread::get().stop_at_exit();
}

Session::~Session() {
  try {
    close(Site::here());
  } catch (...) {  // NOLINT(bugprone-empty-catch): a program that must know of the last frame calls close()
  }
  on_screen([this](Screen& screen) {
    screen.surface().make_current();
    feeds_.clear();
    screen_.reset();
  });
  std::ignore = screen_.release();  // At exit no driver may be called.
}

void Session::on_screen(const std::function<void(Screen&)>& task) {
  WindowThread::get().call([&] { task(*screen_); });
}

std::shared_ptr<Session::Feed> Session::find_feed(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const auto found = feeds_.find(name);
  return found != feeds_.end() ? found->second : nullptr;
}

std::map<std::string, std::shared_ptr<Session::Feed>, std::less<>> Session::all_feeds() {
  const std::scoped_lock lock(mutex_);
  return feeds_;
}

void Session::Feed::send(const std::vector<ObjectSpec>& needed, Stream stream, const Fill& fill, const Site& site) {
  const std::scoped_lock lock(mutex);
  if (auto resized = objects; make_room(resized, needed)) {
    sender.resize(resized, site);
    objects = std::move(resized);
  }
  if (!sender.send(stream, fill, site)) return;
  ++sent;
  unrecorded = true;
}

void Session::show(std::string_view name, Kind kind, const std::vector<ObjectSpec>& objects, Stream stream,
                   const Fill& fill, const Site& site) {
  control.throw_failure();
  if (!control.is_open()) return;
  auto feed = find_feed(name);
  if (feed && feed->unrecorded && !record_to_.empty()) record(site);
  if (feed && feed->kind == kind) return feed->send(objects, stream, fill, site);

  // The panel comes only after its first frame, so that a refused array leaves the window as it was.
  feed = std::make_shared<Feed>();
  feed->kind = kind;
  feed->objects = objects;
  std::optional<Channel<CudaSender, GlReceiver>> channel;
  on_screen([&](Screen& screen) { channel = screen.open_channel(std::string(name), objects, site); });
  if (!channel) return;
  feed->sender = std::move(channel->sender);
  feed->send(objects, stream, fill, site);
  on_screen([&](Screen& screen) {
    screen.add_panel(kind, std::string(name), std::move(channel->receiver));
    const std::scoped_lock lock(mutex_);
    feeds_[std::string(name)] = feed;
  });
}

Picture Session::picture() {
  Picture picture;
  on_screen([&](Screen& screen) {
    for (const auto& [name, feed] : all_feeds()) screen.catch_up(name, feed->sent);
    picture = screen.capture();
  });
  return picture;
}

void Session::record(const Site& site) {
  Picture frame;
  std::string file;
  on_screen([&](Screen& /*screen*/) {
    if (std::ranges::count_if(all_feeds(),
                              [](const auto& entry) { return entry.second->unrecorded.exchange(false); }) == 0)
      return;
    frame = picture();
    file = frame_file(record_to_, recorded_++);
  });
  if (!file.empty()) save(frame, file, "the recording", site);
}

void Session::close(const Site& site) {
  control.close();
  if (!record_to_.empty()) record(site);
}

bool Session::wants_frame() {
  const Clock::time_point now = Clock::now();
  if (now < next_wanted_.load() && record_to_.empty() && !control.is_paused()) return false;
  next_wanted_ = now + WindowThread::get().refresh_period();
  return true;
}

}  // namespace glferry::viewer_detail
