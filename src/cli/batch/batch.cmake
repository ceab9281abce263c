set(batch_system batch/system/files.c batch/system/process.c batch/system/shared_memory.c)
target_sources(tuff_cli_support PRIVATE batch/system/process.c) # the benchmark measures a job's memory the same way
target_sources(tuff_cli PRIVATE
  batch/command.c batch/system/files.c batch/system/shared_memory.c
  batch/dataset/dataset.c batch/dataset/folders.c batch/dataset/line.c batch/dataset/options_file.c
  batch/dataset/report.c batch/dataset/shards.c batch/dataset/staging.c batch/dataset/tar.c
  batch/job/models.c batch/job/options.c batch/job/outputs.c batch/job/recorded.c
  batch/job/view_list.c
  batch/plan/cameras.c batch/plan/draft.c batch/plan/mesh_ply.c batch/plan/moments.c batch/plan/planner.c
  batch/plan/transfer.c batch/plan/transforms.c
  batch/workers/gpu_worker.c batch/workers/loader.c batch/workers/messages.c batch/workers/quantize.c
  batch/workers/render_plan.c batch/workers/supervisor.c batch/workers/tally.c batch/workers/writer.c)
set_source_files_properties(${batch_system} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
