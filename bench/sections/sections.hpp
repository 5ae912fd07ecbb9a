/// Each section measures one subject, prints its rows, and throws if it cannot.
#pragma once

#include "device.hpp"
#include "options.hpp"

namespace bench {

void launch_section(const Device &device, const Options &options);
void trace_section(const Device &device, const Options &options);
void sched_section(const Device &device, const Options &options);
void pool_section(const Device &device, const Options &options);
void memory_section(const Device &device, const Options &options);
void soak_section(const Device &device, const Options &options);
void shape_section(const Device &device, const Options &options);
void shape_check_section(const Device &device, const Options &options);
void shape_nd_section(const Device &device, const Options &options);
void tune_section(const Device &device, const Options &options);
void compile_section(const Device &device, const Options &options);
void streams_section(const Device &device, const Options &options);
void graph_section(const Device &device, const Options &options);
void transfer_section(const Device &device, const Options &options);
void blas_section(const Device &device, const Options &options);
void collectives_section(const Device &device, const Options &options);

/// The collectives section runs the program again as: second_rank_command DEVICE ID_FILE.
inline constexpr const char *second_rank_command = "--second-rank";
void run_second_rank(const Device &device, const std::string &id_file);

/// The compile section runs the program again as: cached_build_command DEVICE SALT RESULT_FILE.
inline constexpr const char *cached_build_command = "--time-cached-build";
void time_cached_build(const Device &device, const std::string &salt, const std::string &result);

} // namespace bench
