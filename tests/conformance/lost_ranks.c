/** @file A rank that leaves or dies gives the others an error, where they would wait for ever. */
#include "harness/harness.h"

#include <signal.h>
#include <sys/wait.h>

static bool is_set(const char *name, const char *value) {
  return strcmp(setting(name), value) == 0;
}

static int own_rank(void) { return (int)strtol(setting("RANK"), NULL, 10); }

static int add_up(gpucomm *comm, gpudata *word) {
  return gpucomm_all_reduce(word, 0, word, 0, 1, GA_UINT, GA_SUM, comm);
}

static void go(gpucomm *comm) {
  if (is_set("WAY", "free")) gpucomm_free(comm);
  if (is_set("WAY", "kill")) raise(SIGKILL);
  exit(EXIT_SUCCESS);
}

CHILD(rank_of_a_job_that_loses_one) {
  gpucomm *comm = NULL;
  const int engine = is_set("ENGINE", "vendor") ? GA_ENGINE_VENDOR : GA_ENGINE_MPI;
  OK(gpucomm_from_mpi(&comm, context, NULL, engine));
  gpudata *word = buffer_of(UINT(1), 4);
  OK(add_up(comm, word));
  if (own_rank() == 1) go(comm);
  for (int again = 0; again < 2; again++)
    FAILS(add_up(comm, word), GA_COMM_ERROR, "rank 1 has left");
  assert_int_equal(first_word(word), strtol(setting("RANKS"), NULL, 10));
  gpucomm_free(comm);
  FAILS(gpucomm_from_mpi(&comm, context, NULL, engine), GA_COMM_ERROR, "rank 1 has left");
}

static Child start_losing_job(int ranks, const char *engine, const char *way) {
  return start_job(ranks, LIST("rank_of_a_job_that_loses_one"),
                   LIST(format("ENGINE=%s", engine), format("WAY=%s", way)));
}

TEST(early_exit_is_an_error_on_mpi) {
  finish_child(start_losing_job(2, "mpi", "exit"));
  finish_child(start_losing_job(3, "mpi", "free"));
}

TEST(death_ends_the_job) {
  const Child job = start_losing_job(2, "mpi", "kill");
  assert_int_not_equal(child_status(job), 0);
  CONTAINS(read_file(job.log, NULL), "signal 9");
}

TEST(early_exit_is_an_error_on_the_vendors_library) {
  skip_unless(on_cuda(), "only CUDA has a vendor's collectives");
  finish_child(start_losing_job(2, "vendor", "exit"));
  finish_child(start_losing_job(2, "vendor", "free"));
}

/** With no MPI to ask by, the collective is queued before the loss is known. */
CHILD(rank_by_an_id_that_loses_the_other) {
  gpucommCliqueId id;
  memcpy(&id, read_file(scratch("id"), NULL), sizeof id);
  gpucomm *comm = NULL;
  OK(gpucomm_new(&comm, context, id, 2, own_rank()));
  gpudata *word = buffer_of(UINT(1), 4);
  if (!is_set("CALLS", "0")) {
    OK(add_up(comm, word));
    assert_int_equal(first_word(word), 2);
  }
  if (own_rank() == 1) go(comm);

  int code = GA_NO_ERROR;
  for (long calls = strtol(setting("CALLS"), NULL, 10); calls >= 0 && !code; calls--)
    code = add_up(comm, word);
  uint32_t sum = 0;
  if (!code) code = gpudata_read(&sum, word, 0, sizeof sum);
  assert_int_equal(code, GA_COMM_ERROR);
  assert_int_equal(add_up(comm, word), GA_COMM_ERROR);
  gpucomm_free(comm);
  close_context();
  OK(gpucontext_open(&context, device_id));
  assert_int_equal(first_word(buffer_of(UINT(7), 4)), 7);
}

static void lose_a_rank_by_an_id(const char *way, int calls) {
  skip_unless(on_cuda(), "only CUDA has a vendor's collectives");
  setenv("NCCL_SOCKET_IFNAME", "lo", 1);
  setenv("NCCL_IB_DISABLE", "1", 1);
  gpucommCliqueId id;
  OK(gpucomm_gen_clique_id(context, &id));
  write_bytes(scratch("id"), &id, sizeof id);
  Child ranks[2];
  // NCCL lets ranks share a GPU only if it takes them for different hosts.
  for (int rank = 0; rank < 2; rank++)
    ranks[rank] = start_child("rank_by_an_id_that_loses_the_other",
                              LIST(format("RANK=%d", rank), format("NCCL_HOSTID=rank%d", rank),
                                   format("WAY=%s", way), format("CALLS=%d", calls)));
  finish_child(ranks[0]);
  assert_int_equal(child_status(ranks[1]), strcmp(way, "kill") == 0 ? SIGKILL : 0);
}

TEST(exit_before_the_first_collective_is_an_error) { lose_a_rank_by_an_id("exit", 0); }

TEST(freed_communicator_is_an_error) { lose_a_rank_by_an_id("free", 1); }

TEST(death_is_an_error) { lose_a_rank_by_an_id("kill", 1); }

TEST(death_is_an_error_while_the_queue_is_full) { lose_a_rank_by_an_id("kill", 100000); }
