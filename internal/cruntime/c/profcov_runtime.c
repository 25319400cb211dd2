/* profcov's portable profile runtime. SPDX-License-Identifier: Apache-2.0
 *
 * Compile this file into a program in place of compiler-rt's profile library: link without
 * -fprofile-instr-generate and --coverage, or with -noprofilelib. It serves clang 14 to 23 and rustc,
 * may be built by clang or GCC, and has no need of malloc.
 *
 * With a C library, counts are written at exit: to LLVM_PROFILE_FILE (default.profraw) and, for
 * --coverage, added to each .gcda, below GCOV_PREFIX if that is set. In the profile's name:
 *
 *   %m, %4m   a signature of this binary. Every run adds its counts to that one file, or to one of 4
 *   %p        the process ID. So is any other pattern, such as %h
 *   %t, %c    TMPDIR, and nothing
 *
 * A file without %m or %p is emptied at the start, once for a process, its libraries and its children.
 * WASI has no locks, so there %m and %p give each run a file of its own.
 *
 *   int  __llvm_profile_dump(void)            add the counts to the file now, and not again at exit
 *   int  __llvm_profile_write_file(void)      add the counts to the file now
 *   void __llvm_profile_set_filename(name)    start another file
 *   void __gcov_dump(void)                    move the counts into the .gcda files
 *
 * With or without one:
 *
 *   int  profcov_write(sink, context)         pass the bytes of each file to a function
 *   uint64_t __llvm_profile_get_size_for_buffer(void), int __llvm_profile_write_buffer(char *)
 *   void __llvm_profile_reset_counters(void), void __gcov_reset(void)
 *
 * Functions that return int return 0 on success. Indirect calls and sizes are not profiled.
 * Under -profile-correlate, the profile has only the counters, and is read together with the binary.
 *
 * Settings, for -D:
 *   PROFCOV_FILES=0    use no C library, although its headers are there
 *   PROFCOV_LLVM=18    the program is from LLVM 18, but this file is built by another compiler
 *   PROFCOV_MODULES=N  the most --coverage source files that register by constructor
 */
#ifndef PROFCOV_FILES
#if __STDC_HOSTED__ && __has_include(<fcntl.h>)
#define PROFCOV_FILES 1
#else
#define PROFCOV_FILES 0
#endif
#endif
#if !defined(PROFCOV_LLVM) && defined(__clang_major__)
#define PROFCOV_LLVM __clang_major__
#elif !defined(PROFCOV_LLVM)
#define PROFCOV_LLVM 0
#endif
#ifndef PROFCOV_MODULES
#define PROFCOV_MODULES (PROFCOV_FILES ? 16384 : 256)
#endif

#if PROFCOV_FILES
#if defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef _WIN32
#include <io.h>
#include <windows.h>
#elif defined(__linux__)
#include <elf.h>
#endif
#endif
#include <stddef.h>
#include <stdint.h>

/* The runtime must not count itself, and each shared library needs a copy of its own. */
#define LOCAL __attribute__((no_profile_instrument_function)) static
#ifdef _WIN32
#define HIDDEN
#else
#define HIDDEN __attribute__((visibility("hidden")))
#endif
#define API __attribute__((no_profile_instrument_function)) HIDDEN
#define UNUSED __attribute__((unused))

/* A sink gets each file in pieces, in order, and returns 0 if it has taken them. */
typedef int profcov_sink(void *context, const char *file, const void *data, size_t size);

/* ---- Sections ----
 * SECTION declares the bounds of one of the compiler's sections, which START and STOP return. */

#if defined(_WIN32)
/* The linker sorts $A before the compiler's $M, and $Z after. It may put zeros between them. */
#define SECTION(name, coff, type)                                                 \
  __attribute__((section(coff "$A"), used)) static type name##_start[1] = {0}; \
  __attribute__((section(coff "$Z"), used)) static type name##_stop[1] = {0};
#ifndef __clang__
/* Readers want exactly one byte before the names and the counters, and GNU as would pad it. */
__asm(".section .lprfn$A,\"dr0\"\n.section .lprfn$Z,\"dr0\"\n"
      ".section .lprfc$A,\"dw0\"\n.section .lprfc$Z,\"dw0\"\n"
      ".section .lprfb$A,\"dw0\"\n.section .lprfb$Z,\"dw0\"\n.text");
#endif
#elif defined(__APPLE__)
#define SECTION(name, coff, type)                                       \
  extern char name##_start[] __asm("section$start$__DATA$__llvm_" #name); \
  extern char name##_stop[] __asm("section$end$__DATA$__llvm_" #name);
#else
#define SECTION(name, coff, type)                                                    \
  __attribute__((weak)) HIDDEN extern char name##_start[] __asm("__start___llvm_" #name); \
  __attribute__((weak)) HIDDEN extern char name##_stop[] __asm("__stop___llvm_" #name);
#endif
SECTION(prf_data, ".lprfd", uint64_t)
SECTION(prf_cnts, ".lprfc", char)
SECTION(prf_bits, ".lprfb", char)
SECTION(prf_names, ".lprfn", const char)
SECTION(covinit, ".lcovin", const uintptr_t)

struct range {
  char *start, *stop;
};

LOCAL size_t range_size(const struct range *range) { return (size_t)(range->stop - range->start); }

/* To the compiler the two bounds are unrelated objects, so it must not see where they came from. */
LOCAL char *opaque(const void *address) {
  volatile uintptr_t hidden = (uintptr_t)address;
  return (char *)hidden;
}
#define START(name) opaque(name##_start)
#define STOP(name) opaque(name##_stop)

#ifdef _WIN32
enum { SENTINEL_SIZE = 1 };

/* Nothing refers to the bait, so GNU ld's --gc-sections removes it, as it does all records and names. */
SECTION(bait, ".lbait", char)
__attribute__((section(".lbait$M"), used)) static char bait[64] = {1};
LOCAL int records_were_collected(void) { return (size_t)(STOP(bait) - START(bait)) < sizeof bait; }
#else
enum { SENTINEL_SIZE = 0 };
LOCAL int records_were_collected(void) { return 0; }
#endif

#if PROFCOV_FILES && defined(__linux__)
#ifdef __LP64__
#define ELF(type) Elf64_##type
#else
#define ELF(type) Elf32_##type
#endif
__attribute__((weak)) HIDDEN extern const ELF(Ehdr) __ehdr_start;

/* Returns the build ID among the notes of a segment, or an empty range. */
LOCAL struct range build_id_in(char *at, const ELF(Phdr) *segment) {
  size_t mask = segment->p_align == 8 ? 7 : 3;
  for (char *stop = at + segment->p_filesz; at + sizeof(ELF(Nhdr)) < stop;) {
    const ELF(Nhdr) *note = (void *)at;
    const char *owner = at + sizeof *note;
    char *value = at + ((sizeof *note + note->n_namesz + mask) & ~mask);
    int is_gnu = note->n_namesz == 4 && owner[0] == 'G' && owner[1] == 'N' && owner[2] == 'U';
    if (is_gnu && note->n_type == NT_GNU_BUILD_ID) return (struct range){value, value + note->n_descsz};
    at = value + ((note->n_descsz + mask) & ~mask);
  }
  return (struct range){NULL, NULL};
}

/* Returns the build ID of the executable or library that has this copy of the runtime, or an empty range. */
LOCAL struct range build_id(void) {
  struct range id = {NULL, NULL};
  const ELF(Ehdr) *header = (void *)opaque(&__ehdr_start);
  if (!header) return id;
  const ELF(Phdr) *segments = (void *)(opaque(header) + header->e_phoff);
  uintptr_t bias = 0;
  for (unsigned i = 0; i < header->e_phnum; i++) {
    if (segments[i].p_type == PT_LOAD && segments[i].p_offset == 0) bias = (uintptr_t)header - segments[i].p_vaddr;
  }
  for (unsigned i = 0; i < header->e_phnum && !id.start; i++) {
    if (segments[i].p_type == PT_NOTE) id = build_id_in((char *)(bias + segments[i].p_vaddr), &segments[i]);
  }
  return id;
}
#else
LOCAL struct range build_id(void) { return (struct range){NULL, NULL}; }
#endif

/* These two are volatile, or the compiler would turn them into calls of memcpy and memset. */
LOCAL void copy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
}

LOCAL void fill(char *start, char *stop, char value) {
  for (volatile char *at = start; at < stop; at++) *at = value;
}

/* ---- Output ---- */

/* Where bytes go. After a failure, the rest are dropped. */
static struct {
  profcov_sink *sink;
  void *context;
  const char *file;
  int failed;
} out;

LOCAL void start_output(profcov_sink *sink, void *context) {
  out.sink = sink;
  out.context = context;
  out.failed = 0;
}

LOCAL void put(const void *data, size_t size) {
  if (size && !out.failed) out.failed = out.sink(out.context, out.file, data, size);
}
LOCAL void put32(uint32_t value) { put(&value, 4); }
LOCAL void put64(uint64_t value) { put(&value, 8); }

LOCAL void put_zeros(size_t count) {
  while (count--) put("", 1);
}

/* Returns how many bytes round a size up to a multiple of 8. */
LOCAL size_t padding(size_t size) { return -size & 7; }

LOCAL void put_padded(const void *data, size_t size) {
  put(data, size);
  put_zeros(padding(size));
}

/* ---- Raw profiles ----
 * A record: u64 name hash, u64 function hash, counters*, uniform counters* (11), bitmap* (9), function*,
 * values*, u32 counters, u16 sites of each kind, u32 bitmap bytes (9). A star marks a pointer, which counts
 * from the record. A number is the first version of the format to have the field. */

enum { HASHES_SIZE = 16, COUNTER_POINTER_AT = HASHES_SIZE, LARGEST_RECORD = 80 };

/* Instrumented code refers to this, to make the linker take a runtime. */
HIDDEN int __llvm_profile_runtime;

/* The compiler defines these two if it has something to say.
 * MinGW's weak symbols cannot stand in for them, but common ones can. */
#ifdef _WIN32
#define UNLESS_DEFINED __attribute__((common))
#else
#define UNLESS_DEFINED __attribute__((weak)) HIDDEN
#endif
UNLESS_DEFINED uint64_t __llvm_profile_raw_version;
UNLESS_DEFINED char __llvm_profile_filename[1];

#define SINGLE_BYTE_COUNTERS (__llvm_profile_raw_version >> 60 & 1)

/* What find_layout has learnt of the program's records. */
static struct {
  unsigned version;
  unsigned site_kinds;
  size_t bitmap_pointer_at, counter_count_at, bitmap_bytes_at; /* offsets within a record */
  size_t fields_size, record_size;                             /* without and with padding */
  size_t records;
  struct range counters, bitmap; /* what the records point to or, without records, the whole sections */
} raw;

LOCAL uint32_t field32(const char *at) {
  uint32_t value;
  copy(&value, at, 4);
  return value;
}

/* Returns how many places in a function would profile values of a kind. */
LOCAL size_t sites(const char *record, unsigned kind) {
  uint16_t count;
  copy(&count, record + raw.counter_count_at + 4 + 2 * kind, 2);
  return count;
}

/* Follows one of a record's pointers. */
LOCAL char *target(const char *record, size_t pointer_at) {
  intptr_t distance;
  copy(&distance, record + pointer_at, sizeof distance);
#ifdef _WIN32
  distance = (int32_t)distance;
#endif
  return (char *)((uintptr_t)record + (uintptr_t)distance);
}

LOCAL size_t bitmap_bytes(const char *record) {
  return raw.version >= 9 ? field32(record + raw.bitmap_bytes_at) : 0;
}

/* Returns the record after another, the first after NULL, or NULL after the last. It skips the linker's zeros. */
LOCAL char *next_record(char *previous) {
  char *record = previous ? previous + raw.record_size : START(prf_data);
  if (!record) return NULL;
  for (; record + HASHES_SIZE <= STOP(prf_data); record += 8) {
    int has_name_hash = field32(record) || field32(record + 4);
    if (has_name_hash) return record;
  }
  return NULL;
}

/* Widens a range by count items of 1 << shift bytes. Returns 0 unless they lie between start and stop. */
LOCAL int claim(struct range *range, char *at, size_t count, unsigned shift, char *start, char *stop) {
  if (at < start || at > stop || count == 0 || count > (size_t)(stop - at) >> shift) return 0;
  if (!range->start || at < range->start) range->start = at;
  if (at + (count << shift) > range->stop) range->stop = at + (count << shift);
  return 1;
}

LOCAL void assume_version(unsigned version) {
  raw.version = version;
  raw.site_kinds = version >= 10 ? 3 : 2;
  raw.bitmap_pointer_at = COUNTER_POINTER_AT + (version >= 11 ? 2 : 1) * sizeof(void *);
  raw.counter_count_at = raw.bitmap_pointer_at + (version >= 9 ? 3 : 2) * sizeof(void *);
  raw.bitmap_bytes_at = raw.counter_count_at + (version >= 10 ? 12 : 8);
  raw.fields_size = raw.bitmap_bytes_at + (version >= 9 ? 4 : 0);
  raw.record_size = raw.fields_size + padding(raw.fields_size);
  raw.records = 0;
  raw.counters.start = raw.counters.stop = NULL;
  raw.bitmap.start = raw.bitmap.stop = NULL;
}

/* Claims a record's counters and bitmap. Returns 0 if the record makes no sense in the assumed version. */
LOCAL int claim_record(char *record) {
  if (record + raw.fields_size > STOP(prf_data)) return 0;

  char *counters = target(record, COUNTER_POINTER_AT);
  size_t count = field32(record + raw.counter_count_at);
  unsigned shift = SINGLE_BYTE_COUNTERS ? 0 : 3;
  if (!claim(&raw.counters, counters, count, shift, START(prf_cnts), STOP(prf_cnts))) return 0;

  char *bitmap = target(record, raw.bitmap_pointer_at);
  if (bitmap_bytes(record)) return claim(&raw.bitmap, bitmap, bitmap_bytes(record), 0, START(prf_bits), STOP(prf_bits));
  /* Version 9 has the bitmap's size where 10 has a third kind of site. */
  int is_version_9 = raw.version == 10 && sites(record, 2) && bitmap != record;
  return !is_version_9;
}

/* Fills in raw for a version, and returns whether every record makes sense in it. */
LOCAL int records_fit(unsigned version) {
  assume_version(version);
  for (char *record = next_record(NULL); record; record = next_record(record)) {
    if (!claim_record(record)) return 0;
    raw.records++;
  }
  return 1;
}

/* Returns whether any code was built with counters. It may have no records, as under -profile-correlate. */
LOCAL int has_counters(void) { return STOP(prf_cnts) - START(prf_cnts) > SENTINEL_SIZE; }

/* Without records, nothing shows the version but the release of the compiler. */
LOCAL void take_whole_sections(unsigned stated) {
  unsigned likely = 10;
  if (PROFCOV_LLVM == 18) likely = 9;
  if (PROFCOV_LLVM >= 23) likely = 11;
  assume_version(stated ? stated : likely);
  if (!has_counters()) return;
  raw.counters.start = START(prf_cnts) + SENTINEL_SIZE;
  raw.counters.stop = STOP(prf_cnts);
  if (raw.version < 9 || STOP(prf_bits) - START(prf_bits) <= SENTINEL_SIZE) return;
  raw.bitmap.start = START(prf_bits) + SENTINEL_SIZE;
  raw.bitmap.stop = STOP(prf_bits);
}

/* Coverage builds do not state their version, so it is the one under which every record makes sense. */
LOCAL int find_layout(void) {
  unsigned stated = __llvm_profile_raw_version & 0xff;
  if (stated && (stated < 8 || stated > 11)) return 0;
  if (!next_record(NULL)) {
    take_whole_sections(stated);
    return 1;
  }
  if (stated) return records_fit(stated);
  return records_fit(8) || (PROFCOV_LLVM != 18 && records_fit(10)) || records_fit(9) || records_fit(11);
}

/* The sizes are in bytes. */
LOCAL void put_header(size_t id, size_t counters, size_t bitmap, size_t names) {
  size_t all_records = raw.records * raw.record_size;
  /* Readers tell collected records from correlated ones by the sentinel that stands before the counters. */
  size_t to_counters = records_were_collected() ? SENTINEL_SIZE : all_records;
  put64(sizeof(void *) == 8 ? 0xff6c70726f667281 : 0xff6c70726f665281); /* magic */
  put64((__llvm_profile_raw_version & 0xffffffff00000000) | raw.version);
  put64(id ? 8 + id + padding(id) : 0);
  put64(raw.records);
  put64(0); /* padding before the counters */
  put64(SINGLE_BYTE_COUNTERS ? counters : (counters + 7) / 8);
  put64(SINGLE_BYTE_COUNTERS ? padding(counters) : 0);
  if (raw.version >= 9) {
    put64(bitmap);
    put64(padding(bitmap));
  }
  if (raw.version >= 11) put_zeros(24); /* uniform counters */
  put64(names);
  put64(to_counters);                       /* distance from the first record to the counters */
  if (raw.version >= 9) put64(all_records); /* and to the bitmap */
  put64(0);                                 /* address of the names */
  if (raw.version >= 10) put_zeros(16);     /* virtual tables */
  put64(raw.site_kinds - 1);
}

/* Pointers are rewritten as if the counters, and the bitmap too, came right after the last record.
 * Those to the function and its values are cleared, so that every run writes the same record. */
LOCAL void put_record(char *record, size_t to_end) {
  char moved[LARGEST_RECORD];
  fill(moved, moved + sizeof moved, 0);
  copy(moved, record, raw.fields_size);
  fill(moved + raw.counter_count_at - 2 * sizeof(void *), moved + raw.counter_count_at, 0);
  uintptr_t distance = to_end + (uintptr_t)(target(record, COUNTER_POINTER_AT) - raw.counters.start);
  copy(moved + COUNTER_POINTER_AT, &distance, sizeof distance);
  if (bitmap_bytes(record)) {
    distance = to_end + (uintptr_t)(target(record, raw.bitmap_pointer_at) - raw.bitmap.start);
    copy(moved + raw.bitmap_pointer_at, &distance, sizeof distance);
  }
  put(moved, raw.record_size);
}

/* Readers expect values for a record that has sites, so this says that each site saw none:
 *   u32 size | u32 kinds | {u32 kind | u32 sites | u8 number of values for each site, padded}... */
LOCAL void put_empty_sites(const char *record) {
  uint32_t size = 8, kinds = 0;
  for (unsigned kind = 0; kind < raw.site_kinds; kind++) {
    size_t count = sites(record, kind);
    if (!count) continue;
    kinds++;
    size += (uint32_t)(8 + count + padding(count));
  }
  if (!kinds) return;
  put32(size);
  put32(kinds);
  for (unsigned kind = 0; kind < raw.site_kinds; kind++) {
    size_t count = sites(record, kind);
    if (!count) continue;
    put32(kind);
    put32((uint32_t)count);
    put_zeros(count + padding(count));
  }
}

/* Passes the raw profile to a sink. A program without counters has none.
 * The counters are one piece, and so is the bitmap; all other bytes are the same in every run. */
LOCAL int write_raw(profcov_sink *sink, void *context) {
  if (!has_counters()) return 0;
  if (!find_layout()) return -1;
  char *names = START(prf_names);
  while (names < STOP(prf_names) && !*names) names++;
  size_t names_size = (size_t)(STOP(prf_names) - names);
  struct range id = build_id();

  start_output(sink, context);
  out.file = "default.profraw";
  put_header(range_size(&id), range_size(&raw.counters), range_size(&raw.bitmap), names_size);
  if (id.start) put64(range_size(&id));
  put_padded(id.start, range_size(&id));
  size_t to_end = raw.records * raw.record_size;
  for (char *record = next_record(NULL); record; record = next_record(record)) {
    put_record(record, to_end);
    to_end -= raw.record_size;
  }
  put_padded(raw.counters.start, range_size(&raw.counters));
  put_padded(raw.bitmap.start, range_size(&raw.bitmap));
  put_padded(names, names_size);
  for (char *record = next_record(NULL); record; record = next_record(record)) put_empty_sites(record);
  return out.failed;
}

/* The context of to_buffer. Without a start, it only measures. */
struct buffer {
  char *start;
  size_t size;
};

LOCAL int to_buffer(void *context, UNUSED const char *file, const void *data, size_t size) {
  struct buffer *buffer = context;
  if (buffer->start) copy(buffer->start + buffer->size, data, size);
  buffer->size += size;
  return 0;
}

API uint64_t __llvm_profile_get_size_for_buffer(void) {
  struct buffer nowhere = {NULL, 0};
  write_raw(to_buffer, &nowhere);
  return nowhere.size;
}

API int __llvm_profile_write_buffer(char *start) {
  struct buffer buffer = {start, 0};
  return write_raw(to_buffer, &buffer);
}

/* Set once __llvm_profile_dump has written the counts, until they are reset. */
static int dumped;

API void __llvm_profile_reset_counters(void) {
  dumped = 0;
  if (!find_layout()) return;
  fill(raw.counters.start, raw.counters.stop, SINGLE_BYTE_COUNTERS ? (char)0xff : 0);
  fill(raw.bitmap.start, raw.bitmap.stop, 0);
}

/* Instrumented code may call these, but the sections have all that is needed. */
API void __llvm_profile_register_function(UNUSED void *record) {}
API void __llvm_profile_register_names_function(UNUSED void *names, UNUSED uint64_t size) {}
API void __llvm_profile_instrument_target(UNUSED uint64_t value, UNUSED void *record, UNUSED uint32_t site) {}
API void __llvm_profile_instrument_memop(UNUSED uint64_t value, UNUSED void *record, UNUSED uint32_t site) {}

/* ---- Files ---- */

#if PROFCOV_FILES
#ifndef O_BINARY
#define O_BINARY 0
#endif
#ifdef _WIN32
#define mkdir(path, mode) mkdir(path)
#endif
#ifdef __wasi__
#define getpid() 1
enum { HAS_LOCKS = 0 };
#else
enum { HAS_LOCKS = 1 };
#endif
enum { LONGEST_PATH = 4096 };

LOCAL int complain(const char *path) {
  fputs("profcov runtime: cannot write ", stderr);
  perror(path);
  return -1;
}

LOCAL int is_separator(char c) { return c == '/' || c == '\\'; }

/* Makes the folders that lead to a file. It cuts the path short for each, and restores it. */
LOCAL void make_folders(char *path) {
  if (!*path) return;
  for (char *at = path + 1; *at; at++) {
    if (!is_separator(*at)) continue;
    char separator = *at;
    *at = 0;
    mkdir(path, 0777);
    *at = separator;
  }
}

/* Opens or creates a file, and waits until no other process is writing it. */
LOCAL int open_locked(char *path, int flags) {
  make_folders(path);
  int file = open(path, flags | O_CREAT | O_BINARY, 0666);
#ifdef _WIN32
  OVERLAPPED start = {0};
  if (file >= 0) LockFileEx((HANDLE)_get_osfhandle(file), LOCKFILE_EXCLUSIVE_LOCK, 0, MAXDWORD, MAXDWORD, &start);
#elif defined(F_SETLKW) && !defined(__wasi__)
  struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  while (file >= 0 && fcntl(file, F_SETLKW, &whole) < 0 && errno == EINTR) {}
#endif
  return file;
}

LOCAL int write_all(int file, const char *data, size_t size) {
  while (size) {
    long written = write(file, data, size < 1u << 30 ? (unsigned)size : 1u << 30);
    if (written < 0 && errno != EINTR) return -1;
    if (written > 0) {
      data += written;
      size -= (size_t)written;
    }
  }
  return 0;
}

/* The open file, with the bytes that to_file has not yet written to it. */
static struct {
  int file;
  size_t used;
  char data[4096];
} pending;

LOCAL int flush(void) {
  size_t used = pending.used;
  pending.used = 0;
  return write_all(pending.file, pending.data, used);
}

LOCAL int to_file(UNUSED void *context, UNUSED const char *file, const void *data, size_t size) {
  if (pending.used + size > sizeof pending.data) return flush() || write_all(pending.file, data, size);
  copy(pending.data + pending.used, data, size);
  pending.used += size;
  return 0;
}

/* ---- Merging ----
 * Under %m, a run adds its counts to the file in place. It leaves the counters in memory as they are. */

/* The shape of the profile that this binary writes. */
struct outline {
  uint64_t signature; /* a hash of all but the counters and the bitmap */
  size_t size, counters_at, bitmap_at;
};

#define FNV_BASIS 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3

LOCAL uint64_t hash_byte(uint64_t hash, char byte) { return (hash ^ (unsigned char)byte) * FNV_PRIME; }

LOCAL int to_outline(void *context, UNUSED const char *file, const void *data, size_t size) {
  struct outline *outline = context;
  if (data == raw.counters.start) {
    outline->counters_at = outline->size;
  } else if (data == raw.bitmap.start) {
    outline->bitmap_at = outline->size;
  } else {
    for (size_t i = 0; i < size; i++) outline->signature = hash_byte(outline->signature, ((const char *)data)[i]);
  }
  outline->size += size;
  return 0;
}

LOCAL struct outline own_outline(void) {
  struct outline outline = {.signature = FNV_BASIS};
  write_raw(to_outline, &outline);
  return outline;
}

/* Reads as much of so many bytes as fits into pending.data. Returns how much that is, or 0 on failure. */
LOCAL size_t read_chunk(size_t at, size_t left) {
  size_t size = left < sizeof pending.data ? left : sizeof pending.data;
  if (lseek(pending.file, (off_t)at, SEEK_SET) < 0) return 0;
  return read(pending.file, pending.data, (unsigned)size) == (long)size ? size : 0;
}

/* Returns whether the open file has an outline, which is to say that this binary wrote it. */
LOCAL int file_fits(const struct outline *outline) {
  if (lseek(pending.file, 0, SEEK_END) != (off_t)outline->size) return 0;
  uint64_t signature = FNV_BASIS;
  for (size_t at = 0; at < outline->size;) {
    size_t size = read_chunk(at, outline->size - at);
    if (!size) return 0;
    for (size_t i = 0; i < size; i++, at++) {
      int is_counter = at - outline->counters_at < range_size(&raw.counters);
      int is_bitmap = at - outline->bitmap_at < range_size(&raw.bitmap);
      if (!is_counter && !is_bitmap) signature = hash_byte(signature, pending.data[i]);
    }
  }
  return signature == outline->signature;
}

/* A way to bring new counts into old ones. */
typedef void combiner(char *old, const char *new_counts, size_t size);

LOCAL void add_words(char *old, const char *new_counts, size_t size) {
  for (size_t i = 0; i + 8 <= size; i += 8) {
    uint64_t sum;
    copy(&sum, old + i, 8);
    sum += *(const uint64_t *)(const void *)(new_counts + i);
    copy(old + i, &sum, 8);
  }
}

/* A counter of a single byte is 0 once its code has run. */
LOCAL void and_bytes(char *old, const char *new_counts, size_t size) {
  for (size_t i = 0; i < size; i++) old[i] &= new_counts[i];
}

LOCAL void or_bytes(char *old, const char *new_counts, size_t size) {
  for (size_t i = 0; i < size; i++) old[i] |= new_counts[i];
}

/* Combines counts with those at an offset of the open file. */
LOCAL int combine_at(size_t at, const char *counts, size_t left, combiner *combine) {
  while (left) {
    size_t size = read_chunk(at, left);
    if (!size) return -1;
    combine(pending.data, counts, size);
    if (lseek(pending.file, (off_t)at, SEEK_SET) < 0 || write_all(pending.file, pending.data, size)) return -1;
    at += size;
    counts += size;
    left -= size;
  }
  return 0;
}

LOCAL int merge_into_file(const struct outline *outline) {
  /* On Windows, the whole section starts with the zeros that follow its sentinel. */
  size_t lead = SINGLE_BYTE_COUNTERS || raw.records ? 0 : padding((uintptr_t)raw.counters.start);
  combiner *combine = SINGLE_BYTE_COUNTERS ? and_bytes : add_words;
  size_t size = range_size(&raw.counters) - lead;
  return combine_at(outline->counters_at + lead, raw.counters.start + lead, size, combine) ||
         combine_at(outline->bitmap_at, raw.bitmap.start, range_size(&raw.bitmap), or_bytes);
}

/* ---- The profile's file ---- */

static struct {
  char pattern[LONGEST_PATH], path[LONGEST_PATH];
  unsigned process;           /* that chose the name; a forked child keeps it */
  int has_process, is_merged; /* whether the pattern has %p and %m */
} profile;

/* Prints what one pattern stands for, as snprintf does. Each attempt gives another number. */
LOCAL int expand_one(char *to, size_t room, char letter, unsigned pool, unsigned attempt) {
  if (letter == 'c') return 0;
  if (letter == 't') {
    const char *folder = getenv("TMPDIR");
    return snprintf(to, room, "%s", folder ? folder : "/tmp");
  }
  if (letter == 'm') {
    profile.is_merged = 1;
    uint64_t signature = own_outline().signature;
    unsigned slot = pool ? profile.process % pool : 0;
    /* Old C libraries of Windows cannot print 64 bits. */
    unsigned long high = (uint32_t)(signature >> 32), low = (uint32_t)signature;
    return snprintf(to, room, "%lu%010lu_%u", high, low, slot + attempt);
  }
  profile.has_process = 1;
  return snprintf(to, room, "%u", profile.process + (HAS_LOCKS ? 0 : attempt));
}

/* Sets profile.path from the pattern. One that is too long becomes empty. */
LOCAL void expand(unsigned attempt) {
  size_t size = 0;
  profile.has_process = profile.is_merged = 0;
  for (const char *at = profile.pattern; *at && size < LONGEST_PATH; at++) {
    if (*at != '%' || !at[1]) {
      profile.path[size++] = *at;
      continue;
    }
    unsigned pool = 0;
    for (at++; *at >= '0' && *at <= '9' && at[1]; at++) pool = 10 * pool + (unsigned)(*at - '0');
    size += (size_t)expand_one(profile.path + size, LONGEST_PATH - size, *at, pool, attempt);
  }
  profile.path[size < LONGEST_PATH ? size : 0] = 0;
}

/* Returns whether the profile's file was created. */
LOCAL int create_profile(int flags) {
  int file = open_locked(profile.path, O_WRONLY | flags);
  if (file >= 0) close(file);
  return file >= 0;
}

/* Chooses the profile's file. Emptying it keeps an earlier run's counts from passing for this one's. */
LOCAL void start_profile(const char *pattern, int may_empty) {
  int saved_errno = errno;
  if (!pattern || !*pattern) pattern = "default.profraw";
  if (snprintf(profile.pattern, LONGEST_PATH, "%s", pattern) >= LONGEST_PATH) profile.pattern[0] = 0;
  profile.process = (unsigned)getpid();
  expand(0);
  if (!HAS_LOCKS && (profile.is_merged || profile.has_process)) {
    for (unsigned attempt = 1; !create_profile(O_EXCL) && errno == EEXIST; attempt++) expand(attempt);
  } else if (profile.is_merged) {
    make_folders(profile.path);
  } else {
    /* Process IDs come round again, and the counts of the earlier process must stay. */
    create_profile(may_empty && !profile.has_process ? O_TRUNC : 0);
  }
  errno = saved_errno;
}

API void __llvm_profile_set_filename(const char *pattern) { start_profile(pattern, 1); }

/* Returns 1 to the first runtime that asks in a process or its ancestors, and 0 to the others. The answer is
 * in the environment, since that outlives a library that is closed. compiler-rt uses the same variable. */
LOCAL int is_first_runtime(void) {
#define STARTED "__LLVM_PROFILE_RT_INIT_ONCE"
  if (getenv(STARTED)) return 0;
#ifdef _WIN32
  _putenv(STARTED "=" STARTED);
#else
  setenv(STARTED, STARTED, 1);
#endif
  return 1;
}

LOCAL int close_profile(int failed) {
  failed |= close(pending.file);
  return failed ? complain(profile.path) : 0;
}

/* Writes the whole profile to the open file, and closes it. */
LOCAL int write_profile(void) {
  int failed = write_raw(to_file, NULL);
  failed |= flush();
  return close_profile(failed);
}

/* A file that does not fit, such as one that was cut short, is left for its reader, and the next name is tried. */
LOCAL int merge_profile(void) {
  struct outline outline = own_outline();
  for (unsigned attempt = 1;; attempt++) {
    pending.file = open_locked(profile.path, O_RDWR);
    if (pending.file < 0) return complain(profile.path);
    if (lseek(pending.file, 0, SEEK_END) == 0) return write_profile();
    if (file_fits(&outline)) return close_profile(merge_into_file(&outline));
    close(pending.file);
    expand(attempt);
  }
}

API int __llvm_profile_write_file(void) {
  if (dumped || !has_counters()) return 0;
  if (!find_layout()) {
    fputs("profcov runtime: the counters are not all from one of LLVM 14 to 23, so no profile is written\n", stderr);
    return -1;
  }
  if (records_were_collected()) {
    fputs("profcov runtime: GNU ld's --gc-sections removed the records, so the profile has only counters; "
          "link without it, or give profcov the object files in link order\n", stderr);
  }
  if (profile.is_merged) return merge_profile();
  pending.file = open_locked(profile.path, O_WRONLY | O_APPEND);
  return pending.file < 0 ? complain(profile.path) : write_profile();
}

API int __llvm_profile_dump(void) {
  int failed = __llvm_profile_write_file();
  dumped = 1;
  return failed;
}
#endif

/* ---- gcov ----
 * A module's writeout function calls llvm_gcda_* in the order of its .gcda file. That file has the same
 * layout after every run, so adding to it is adding word by word. */

#define GCDA_MAGIC 0x67636461
#define TAG_FUNCTION 0x01000000
#define TAG_ARC_COUNTS 0x01a10000
#define TAG_OBJECT_SUMMARY 0xa1000000
#define TAG_PROGRAM_SUMMARY 0xa3000000
#define GCDA_VERSION_4_7 0x34303700 /* "407" */
#define GCDA_VERSION_9 0x41390000   /* "A9" */

/* The functions that the compiler makes for one source file. */
struct module {
  void (*writeout)(void);
  void (*reset)(void);
};
static struct module registered[PROFCOV_MODULES];
static size_t modules;        /* those that asked to be registered, even if there was no room */
static uint32_t gcda_version; /* of the file being written */

API void llvm_gcov_init(void (*writeout)(void), void (*reset)(void)) {
  if (modules < PROFCOV_MODULES) {
    registered[modules].writeout = writeout;
    registered[modules].reset = reset;
  }
  modules++;
}

enum action { WRITE_OUT, RESET };

LOCAL void act_on(const struct module *module, enum action action) {
  if (action == RESET)
    module->reset();
  else
    module->writeout();
}

LOCAL void each_module(enum action action) {
  for (size_t i = 0; i < modules && i < PROFCOV_MODULES; i++) act_on(&registered[i], action);
  /* On AIX, modules have no constructor, and are listed in a section. */
  for (struct module *m = (void *)START(covinit); m && (char *)(m + 1) <= STOP(covinit); m++) {
    if (m->writeout) act_on(m, action);
  }
}

#if PROFCOV_FILES
/* What earlier runs left in the .gcda file that is being overwritten. */
static struct {
  char path[LONGEST_PATH];
  uint32_t words[1024];
  size_t at, size; /* in words */
  int merging;     /* cleared where the file ends, or proves to be from another build */
} old;

/* Returns the word that the next one will overwrite, or 0 if there is none to add to. */
LOCAL uint32_t next_old_word(void) {
  if (old.merging && old.at == old.size) {
    /* Reading starts where the next word will be written. */
    out.failed |= flush();
    long size = read(pending.file, old.words, sizeof old.words);
    if (size > 0) lseek(pending.file, -size, SEEK_CUR);
    old.at = 0;
    old.size = size > 0 ? (size_t)size / 4 : 0;
    old.merging = old.size > 0;
  }
  return old.merging ? old.words[old.at++] : 0;
}

/* Drops the first folders of a path: one level of /a/b/c.gcda leaves /b/c.gcda. The file's name always stays. */
LOCAL const char *strip_folders(const char *path, int levels) {
  if (!*path) return path;
  for (const char *at = path + 1; levels > 0 && *at; at++) {
    if (is_separator(*at)) {
      path = at;
      levels--;
    }
  }
  return path;
}

/* Sets old.path, as GCOV_PREFIX and GCOV_PREFIX_STRIP say. One that is too long becomes empty. */
LOCAL void choose_gcda_path(const char *path) {
  const char *prefix = getenv("GCOV_PREFIX");
  const char *strip = getenv("GCOV_PREFIX_STRIP");
  int prefixed = prefix && *prefix;
  if (prefixed && path[0] && path[1] == ':') path += 2; /* a drive */
  if (prefix && strip) path = strip_folders(path, atoi(strip));
  int size = snprintf(old.path, LONGEST_PATH, "%s%s%s", prefixed ? prefix : "", prefixed ? "/" : "", path);
  if (size >= LONGEST_PATH) old.path[0] = 0;
}

LOCAL void open_gcda(const char *path) {
  choose_gcda_path(path);
  pending.file = open_locked(old.path, O_RDWR);
  out.failed = pending.file < 0;
  old.at = old.size = 0;
  old.merging = !out.failed;
}

LOCAL void close_gcda(void) {
  out.failed |= flush() || ftruncate(pending.file, lseek(pending.file, 0, SEEK_CUR));
  int close_failed = pending.file >= 0 && close(pending.file);
  if (close_failed || out.failed) complain(old.path);
  old.merging = 0;
}
#else
LOCAL uint32_t next_old_word(void) { return 0; }
#endif

/* Puts a word of the layout. If the old file has another, it is from another build, and is replaced. */
LOCAL void put_fixed(uint32_t word) {
#if PROFCOV_FILES
  if (next_old_word() != word) old.merging = 0;
#endif
  put32(word);
}

/* Puts the sum of a word and the old file's, and returns the carry. */
LOCAL uint32_t put_added(uint32_t word) {
  uint32_t sum = next_old_word() + word;
  put32(sum);
  return sum < word;
}

/* Starts a record of so many words. */
LOCAL void put_tag(uint32_t tag, uint32_t words) {
  put_fixed(tag);
  put_fixed(words);
}

API void llvm_gcda_start_file(const char *path, uint32_t version, uint32_t stamp) {
  out.file = path;
  gcda_version = version;
#if PROFCOV_FILES
  if (out.sink == to_file) open_gcda(path);
#endif
  put_fixed(GCDA_MAGIC);
  put_fixed(version);
  put_fixed(stamp);
}

API void llvm_gcda_emit_function(uint32_t ident, uint32_t checksum, uint32_t graph_checksum) {
  int has_graph_checksum = gcda_version >= GCDA_VERSION_4_7;
  put_tag(TAG_FUNCTION, has_graph_checksum ? 3 : 2);
  put_fixed(ident);
  put_fixed(checksum);
  if (has_graph_checksum) put_fixed(graph_checksum);
}

API void llvm_gcda_emit_arcs(uint32_t count, uint64_t *counters) {
  put_tag(TAG_ARC_COUNTS, 2 * count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t carry = put_added((uint32_t)counters[i]);
    put_added((uint32_t)(counters[i] >> 32) + carry);
  }
}

/* A process is one run, however often it dumps. */
static uint32_t new_runs = 1;

API void llvm_gcda_summary_info(void) {
  if (gcda_version >= GCDA_VERSION_9) {
    put_tag(TAG_OBJECT_SUMMARY, 2);
    put_added(new_runs);
    put_added(0);
  } else {
    put_tag(TAG_PROGRAM_SUMMARY, 3);
    put_added(0);
    put_added(0);
    put_added(new_runs);
  }
}

API void llvm_gcda_end_file(void) {
  put_tag(0, 0);
#if PROFCOV_FILES
  if (out.sink == to_file) close_gcda();
#endif
}

API void __gcov_reset(void) { each_module(RESET); }
API void llvm_reset_counters(void) { each_module(RESET); }

API int profcov_write(profcov_sink *sink, void *context) {
  if (write_raw(sink, context)) return -1;
  start_output(sink, context);
  each_module(WRITE_OUT);
  return out.failed || modules > PROFCOV_MODULES ? -1 : 0;
}

#if PROFCOV_FILES
/* The counters start again from zero, so that nothing is added twice. */
API void __gcov_dump(void) {
  out.sink = to_file;
  each_module(WRITE_OUT);
  each_module(RESET);
  new_runs = 0;
  if (modules > PROFCOV_MODULES) {
    fputs("profcov runtime: some .gcda files are not written; raise PROFCOV_MODULES\n", stderr);
  }
}

API void llvm_writeout_files(void) { __gcov_dump(); }

#if !defined(_WIN32) && !defined(__wasi__)
/* The parent keeps the counts so far, and the child starts from zero. */
API pid_t __gcov_fork(void) {
  pid_t child = fork();
  if (child == 0) each_module(RESET);
  return child;
}
#endif

LOCAL void finish(void) {
  __llvm_profile_write_file();
  __gcov_dump();
}

/* Starting first means finishing last, after the program's own destructors. */
__attribute__((constructor(101))) LOCAL void begin(void) {
  const char *chosen = getenv("LLVM_PROFILE_FILE");
  if (!chosen || !*chosen) chosen = opaque(__llvm_profile_filename);
  if (has_counters()) start_profile(chosen, is_first_runtime());
  atexit(finish);
}
#endif
