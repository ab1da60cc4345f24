/* clpack: load OpenCL programs from a signed, encrypted pack. This header is the manual.
 *
 *     clpack_keys_create, clpack_keys_add_*    whom to trust, and what to decrypt with
 *     clpack_open_file, clpack_open_memory     before the first OpenCL call
 *     clpack_load                              gives an ordinary built cl_program
 *
 * Errors. A function that can fail returns a clpack_status, and leaves its outputs null.
 * clpack_error_message() then names the cause. The library never prints, exits or throws.
 *
 * Threads. Any number of threads may use one pack or report at once, and one set of keys once it
 * is filled. The library starts threads only inside a batch call that asks for them.
 *
 * Strings are UTF-8 and end in NUL, paths included. Inputs are copied unless a function says
 * otherwise. Every destroy and close function accepts null.
 *
 * Option structs start with their own size, so that they can grow. Zero is the default of every
 * other field, and a null pointer means all defaults:
 *
 *     clpack_open_options options = {sizeof options};
 */
#ifndef CLPACK_CLPACK_H
#define CLPACK_CLPACK_H

/* NOLINTBEGIN(modernize-*): this is C99. */
#include <stddef.h>
#include <stdint.h>

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#if defined(CLPACK_STATIC)
#define CLPACK_API
#elif defined(_WIN32) && defined(CLPACK_BUILDING)
#define CLPACK_API __declspec(dllexport)
#elif defined(_WIN32)
#define CLPACK_API __declspec(dllimport)
#else
#define CLPACK_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status ---- */

/* The numbers never change. docs/errors.md has the fix for each. */
typedef enum clpack_status {
  CLPACK_OK = 0,
  CLPACK_ERROR_INVALID_ARGUMENT = 1,
  CLPACK_ERROR_OUT_OF_MEMORY = 2, /* on the host or on the device */
  CLPACK_ERROR_IO = 3,
  CLPACK_ERROR_LIMIT = 4, /* an input is past a limit in docs/format.md */
  CLPACK_ERROR_CANCELLED = 5,
  CLPACK_ERROR_INTERNAL = 6,

  CLPACK_ERROR_BAD_KEY = 10, /* not a key of the kind that was asked for */
  CLPACK_ERROR_NOT_A_PACK = 11,
  CLPACK_ERROR_UNSUPPORTED = 12, /* a format version or feature that this SDK does not know */
  CLPACK_ERROR_DAMAGED = 13,     /* a signature, hash, tag or rule of the format fails */
  CLPACK_ERROR_UNTRUSTED_SIGNER = 14,
  CLPACK_ERROR_WRONG_KEY = 15, /* the pack is for none of these product keys */
  CLPACK_ERROR_KEY_PROVIDER = 16,
  CLPACK_ERROR_WRONG_PRODUCT = 17,
  CLPACK_ERROR_OLD_RELEASE = 18,
  CLPACK_ERROR_WRONG_INTERFACE = 19,
  CLPACK_ERROR_LICENSE = 20, /* a license is not valid, or not for this day, machine or release */

  CLPACK_ERROR_NO_SUCH_PROGRAM = 30,
  CLPACK_ERROR_OPTIONS_MISMATCH = 31, /* the options differ from everything that was packed */
  CLPACK_ERROR_NO_CANDIDATE = 32,     /* nothing in the pack loads on this device */
  CLPACK_ERROR_DRIVER_CACHE = 33,     /* the driver would write the code to disk */
  CLPACK_ERROR_NO_OPENCL = 34,        /* this machine has no OpenCL loader */
  CLPACK_ERROR_OPENCL = 35,           /* an OpenCL call failed, but not by refusing code */
  CLPACK_ERROR_NO_SUCH_KERNEL = 36,
  CLPACK_ERROR_TRACED = 37, /* a tool that dumps OpenCL code would see it */
  CLPACK_ERROR_BUILD = 38   /* the text that clpack_build was given does not compile */
} clpack_status;

/* The constant's own name, such as "CLPACK_ERROR_DAMAGED". Static storage. */
CLPACK_API const char* clpack_status_name(clpack_status status);

/* Why this thread's latest failed call failed. Valid until its next failure. Never holds code. */
CLPACK_API const char* clpack_error_message(void);

/* The library's version, such as "1.0.0". Static storage. */
CLPACK_API const char* clpack_version(void);

/* CLPACK_OK if this machine has an OpenCL loader, else CLPACK_ERROR_NO_OPENCL. Starts no driver. */
CLPACK_API clpack_status clpack_find_opencl(void);

/* ---- Keys ---- */

/* The signers that a product trusts and the keys that it decrypts with; several of each during a
 * rotation. An open pack does not need them any more. Destroying them wipes them. */
typedef struct clpack_keys clpack_keys;

CLPACK_API clpack_status clpack_keys_create(clpack_keys** keys);
CLPACK_API void clpack_keys_destroy(clpack_keys* keys);

/* Trusts an Ed25519 or P-256 public key (NAME.sign.pub) to sign packs, as PEM or DER. */
CLPACK_API clpack_status clpack_keys_add_signer(clpack_keys* keys, const void* data, size_t size);
CLPACK_API clpack_status clpack_keys_add_signer_file(clpack_keys* keys, const char* path);

/* Adds an X25519 private key (NAME.product.pem), as unencrypted PEM or DER. */
CLPACK_API clpack_status clpack_keys_add_product_key(clpack_keys* keys, const void* data,
                                                     size_t size);
CLPACK_API clpack_status clpack_keys_add_product_key_file(clpack_keys* keys, const char* path);

/* Adds the masked keys that `clpack embed` wrote. The source that it generates calls this. */
CLPACK_API clpack_status clpack_keys_add_embedded(clpack_keys* keys, const void* data, size_t size);

/* Trusts an Ed25519 or P-256 public key to sign licenses, and not packs. */
CLPACK_API clpack_status clpack_keys_add_issuer(clpack_keys* keys, const void* data, size_t size);
CLPACK_API clpack_status clpack_keys_add_issuer_file(clpack_keys* keys, const char* path);

typedef struct clpack_license_terms {
  uint64_t last_release; /* UINT64_MAX if it opens every release */
  char customer[256];
  char last_day[16]; /* in UTC, as in "2027-12-31"; empty if it never ends */
} clpack_license_terms;

/* Adds a file from `clpack license`, so that later opens can use the keys that it grants. Add its
 * issuer, and the product key that it is for, first. `machine` is the text that names this machine,
 * and matters only to a license for one machine. It and `terms` may be null.
 *
 * A license that is refused gives CLPACK_ERROR_LICENSE, with a message that is fit to show to the
 * customer, and changes nothing. An open gives that status too, if the last day has passed since or
 * the pack's release is too new, and no other license fits. A pack that is open stays open.
 *
 * Unlike the other calls that add to keys, it may run while other threads open packs with them. */
CLPACK_API clpack_status clpack_keys_add_license(clpack_keys* keys, const void* data, size_t size,
                                                 const char* machine, clpack_license_terms* terms);
CLPACK_API clpack_status clpack_keys_add_license_file(clpack_keys* keys, const char* path,
                                                      const char* machine,
                                                      clpack_license_terms* terms);

/* Names a license file, or a folder of files that end in .license, which need not exist yet. Each
 * open that no other key fits reads what is there at that time. */
CLPACK_API clpack_status clpack_keys_watch_licenses(clpack_keys* keys, const char* path,
                                                    const char* machine);

#define CLPACK_PACK_KEY_SIZE 32

/* A pack's key, wrapped for one recipient. It holds no pointer and no secret, so it can be sent to
 * another process as it is. The product and release are bound to the key: with either changed, it
 * does not unwrap. */
typedef struct clpack_wrapped_key {
  uint64_t release;
  char product[256];
  uint8_t recipient_id[32];
  uint8_t wrapped[80];
} clpack_wrapped_key;

/* Unwraps a pack key with a product key that is held elsewhere. Returns CLPACK_OK after filling
 * `pack_key`, CLPACK_ERROR_WRONG_KEY for "not my key" (the search goes on), or anything else for
 * "failed" (the open ends with CLPACK_ERROR_KEY_PROVIDER). It is called on the opening thread, once
 * for each recipient, only after the signature has passed, no local key fits, and no license
 * for the pack was refused. */
typedef clpack_status (*clpack_key_provider)(void* user, const clpack_wrapped_key* wrapped,
                                             uint8_t pack_key[CLPACK_PACK_KEY_SIZE]);

CLPACK_API clpack_status clpack_keys_add_provider(clpack_keys* keys, clpack_key_provider provider,
                                                  void* user);

/* For the process behind a provider: unwraps with the product keys in `keys`.
 * CLPACK_ERROR_WRONG_KEY if it is for none of them. The caller wipes `pack_key`. */
CLPACK_API clpack_status clpack_keys_unwrap(const clpack_keys* keys,
                                            const clpack_wrapped_key* wrapped,
                                            uint8_t pack_key[CLPACK_PACK_KEY_SIZE]);

/* ---- Packs ---- */

/* Turns off the drivers' dumps of code, and points their disk caches at a private folder that goes
 * with the process. The first open does this too. Drivers read the settings once, so call this at
 * the top of main if OpenCL may start before a pack is opened. It overrides environment variables,
 * most of them only until the first load. Meanwhile other threads may read the environment, but not
 * change it. */
CLPACK_API clpack_status clpack_protect_driver_caches(void);

typedef struct clpack_pack clpack_pack;

enum {
  /* Leave the drivers' caches alone, and let them write decrypted code to disk. */
  CLPACK_OPEN_ALLOW_DRIVER_CACHES = 1,
  /* Neither read nor write clpack's encrypted local cache. */
  CLPACK_OPEN_NO_CACHE = 2,
  /* Load even where a tool that dumps OpenCL code is in the process, and let it have the code. */
  CLPACK_OPEN_ALLOW_TRACING = 4
};

typedef struct clpack_open_options {
  size_t struct_size;
  const char* product;       /* refuse any other product's pack; null accepts all */
  uint64_t min_release;      /* refuse an older release */
  uint32_t interface_number; /* refuse any other `interface`; 0 accepts all */
  uint32_t flags;            /* CLPACK_OPEN_* */
  const char* cache_folder;  /* null: "clpack" in the user's cache folder */
  uint64_t cache_limit;      /* in bytes; 0: 1 GiB */
} clpack_open_options;

/* Checks the signature, and reads the header and index only. The file stays open; each payload is
 * checked when it is read, so a later change to the file gives CLPACK_ERROR_DAMAGED. */
CLPACK_API clpack_status clpack_open_file(const char* path, const clpack_keys* keys,
                                          const clpack_open_options* options, clpack_pack** pack);

/* The same for a pack in memory, which is not copied and must outlive the pack. */
CLPACK_API clpack_status clpack_open_memory(const void* data, size_t size, const clpack_keys* keys,
                                            const clpack_open_options* options, clpack_pack** pack);

/* Whether the keys open a pack, such as an edition's: CLPACK_OK, CLPACK_ERROR_WRONG_KEY if no key
 * or license is for it, CLPACK_ERROR_LICENSE, or another status of an open. It asks providers as an
 * open does, but changes no variable and touches no cache. */
CLPACK_API clpack_status clpack_can_open_file(const char* path, const clpack_keys* keys);
CLPACK_API clpack_status clpack_can_open_memory(const void* data, size_t size,
                                                const clpack_keys* keys);

/* Wipes the pack's key. Programs and reports stay valid. No other call may be using the pack. */
CLPACK_API void clpack_close(clpack_pack* pack);

/* What the pack holds. Strings last as long as the pack; a position out of range gives null or 0.
 * Programs are in the order of their names. A variant's options are what loads it. */
CLPACK_API const char* clpack_product(const clpack_pack* pack);
CLPACK_API uint64_t clpack_release(const clpack_pack* pack);
CLPACK_API size_t clpack_program_count(const clpack_pack* pack);
CLPACK_API const char* clpack_program_name(const clpack_pack* pack, size_t program);
CLPACK_API size_t clpack_variant_count(const clpack_pack* pack, size_t program);
CLPACK_API const char* clpack_variant_options(const clpack_pack* pack, size_t program,
                                              size_t variant);

/* ---- Loading ---- */

/* Where a program came from, in the order that they are tried. */
typedef enum clpack_origin {
  CLPACK_ORIGIN_NONE = 0,
  CLPACK_ORIGIN_NATIVE = 1,
  CLPACK_ORIGIN_CACHE = 2,
  CLPACK_ORIGIN_PTX = 4,
  CLPACK_ORIGIN_SPIRV = 8,
  CLPACK_ORIGIN_TRANSLATED = 16 /* the SPIR-V, turned into OpenCL C in memory */
} clpack_origin;

/* "none", "native", "cache", "ptx", "spirv" or "translated". Static storage. */
CLPACK_API const char* clpack_origin_name(clpack_origin origin);

/* What a load tried, and why. */
typedef struct clpack_report clpack_report;

/* Builds program `name` for one device of `context`. The caller releases `*program`.
 *
 * `options` (null for none; at most 64 KiB) is what the application used to give clBuildProgram.
 * Order, spacing and quoting do not matter, -DX is -DX=1, and the last duplicate wins. -I, -w,
 * defines that the code cannot see and the manifest's ignore_defines are dropped. What the manifest
 * has under `implied` may be repeated or left out. Any other difference from what was packed, an
 * omitted option included, is CLPACK_ERROR_OPTIONS_MISMATCH.
 *
 * `report` may be null. Otherwise the caller destroys `*report`, which a failed load sets too
 * if it got as far as looking for the program. */
CLPACK_API clpack_status clpack_load(const clpack_pack* pack, cl_context context,
                                     cl_device_id device, const char* name, const char* options,
                                     cl_program* program, clpack_report** report);

/* clReleaseProgram, for a caller that does not link the OpenCL loader itself. It also drops the
 * reference that the pack holds for clpack_load_kernel. After a plain clReleaseProgram, that
 * reference is dropped by a later load or by clpack_close. */
CLPACK_API void clpack_release_program(cl_program program);

typedef struct clpack_request {
  const char* name;
  const char* options;
} clpack_request;

/* Called with 0 done at the start and after each program, never twice at once. Returning nonzero
 * ends the call with CLPACK_ERROR_CANCELLED once the builds under way have finished. */
typedef int (*clpack_progress)(void* user, size_t done, size_t total);

enum {
  /* Keep the driver's build log in the report. It can quote the code. */
  CLPACK_LOAD_KEEP_BUILD_LOG = 1
};

#define CLPACK_ALL_CORES UINT32_MAX

typedef struct clpack_load_options {
  size_t struct_size;
  uint32_t origins; /* the CLPACK_ORIGIN_* bits that are allowed; 0 allows all */
  uint32_t flags;   /* CLPACK_LOAD_* */
  uint32_t threads; /* at most this many, or CLPACK_ALL_CORES; 0 or 1: the caller's alone */
  clpack_progress progress;
  void* user;
} clpack_load_options;

/* Loads `count` programs, each built for all of `devices`. Its threads end with the call. All
 * programs load or none does. `reports` is null or has room for `count`; those never begun stay
 * null. */
CLPACK_API clpack_status clpack_load_batch(const clpack_pack* pack, cl_context context,
                                           const cl_device_id* devices, size_t device_count,
                                           const clpack_request* requests, size_t count,
                                           const clpack_load_options* options, cl_program* programs,
                                           clpack_report** reports);

/* Creates the kernel `kernel_name` of program `name`. The caller releases `*kernel`, which may
 * outlive the pack. `options` and `report` are as for clpack_load; `load_options` may be null.
 *
 * It comes from the program that this pack has loaded for the context, device and options, if there
 * is one, and else from a native or cached binary. Failing those, only the kernel and what it
 * reaches are built from SPIR-V, and cached. The whole program is built instead from PTX, for a
 * kernel that uses a program-scope variable in global memory (so that kernels share it), and once
 * building single kernels has cost about a quarter of what the whole program would.
 *
 * Until it is closed, the pack keeps the programs that it uses for this, and so their contexts: for
 * each variant those of the last 8 contexts or constants, and all with a program-scope variable. */
CLPACK_API clpack_status clpack_load_kernel(const clpack_pack* pack, cl_context context,
                                            cl_device_id device, const char* name,
                                            const char* kernel_name, const char* options,
                                            const clpack_load_options* load_options,
                                            cl_kernel* kernel, clpack_report** report);

/* clReleaseKernel, for a caller that does not link the OpenCL loader itself. */
CLPACK_API void clpack_release_kernel(cl_kernel kernel);

/* Builds `text`, OpenCL C that calls the pack's libraries, for all of `devices`. The caller
 * releases
 * `*program`. The text gets a library where it has its stand-in, or an #include of its source's
 * file name, which need not be on disk. A text with neither gets all of the pack's libraries.
 *
 * `options` (null for none) is as for clBuildProgram; `load_options` may be null; `report` is as
 * for clpack_load. A text that does not compile gives CLPACK_ERROR_BUILD. The report always has the
 * build log, with the text's own lines and none of a library's. */
CLPACK_API clpack_status clpack_build(const clpack_pack* pack, cl_context context,
                                      const cl_device_id* devices, size_t device_count,
                                      const char* text, const char* options,
                                      const clpack_load_options* load_options, cl_program* program,
                                      clpack_report** report);

/* Fills the local cache for programs that have no native binary here, however long the driver
 * takes: for an installer, or a thread of the product's own. Null `requests` means every variant
 * that the devices can load. Unlike a load, it fails if the cache cannot be written. */
CLPACK_API clpack_status clpack_prepare(const clpack_pack* pack, cl_context context,
                                        const cl_device_id* devices, size_t device_count,
                                        const clpack_request* requests, size_t count,
                                        const clpack_load_options* options);

/* Says what a load would try first, without decrypting or building it. The status is the one that
 * a load would give if the driver took that candidate. `report` is as for clpack_load. */
CLPACK_API clpack_status clpack_query(const clpack_pack* pack, cl_device_id device,
                                      const char* name, const char* options,
                                      const clpack_load_options* load_options,
                                      clpack_report** report);

/* ---- Reports ----
 * Strings last as long as the report; a position out of range gives null or 0. */

CLPACK_API void clpack_report_destroy(clpack_report* report);

/* With several devices, the origin that is latest in the order above. NONE after a failure. */
CLPACK_API clpack_origin clpack_report_origin(const clpack_report* report);

/* A line for each candidate, fit for a log or a support ticket. Never holds code. */
CLPACK_API const char* clpack_report_text(const clpack_report* report);

/* Empty without CLPACK_LOAD_KEEP_BUILD_LOG, except after clpack_build. */
CLPACK_API const char* clpack_report_build_log(const clpack_report* report);

typedef enum clpack_outcome {
  CLPACK_OUTCOME_SKIPPED = 0, /* never given to the driver */
  CLPACK_OUTCOME_FAILED = 1,
  CLPACK_OUTCOME_CHOSEN = 2
} clpack_outcome;

typedef struct clpack_candidate {
  size_t device;      /* a position in the call's devices */
  const char* target; /* as in the manifest */
  clpack_origin origin;
  clpack_outcome outcome;
  const char* reason;
} clpack_candidate;

CLPACK_API size_t clpack_report_candidate_count(const clpack_report* report);
CLPACK_API const clpack_candidate* clpack_report_candidate(const clpack_report* report,
                                                           size_t candidate);

/* The chosen program's kernels. Their arguments are listed only where the manifest sets
 * argument_info; only the drop-in answers clGetKernelArgInfo for packed programs. */
CLPACK_API size_t clpack_report_kernel_count(const clpack_report* report);
CLPACK_API const char* clpack_report_kernel_name(const clpack_report* report, size_t kernel);
CLPACK_API size_t clpack_report_argument_count(const clpack_report* report, size_t kernel);
CLPACK_API const char* clpack_report_argument_name(const clpack_report* report, size_t kernel,
                                                   size_t argument);
CLPACK_API const char* clpack_report_argument_type(const clpack_report* report, size_t kernel,
                                                   size_t argument);

/* ---- The log ---- */

/* `entry` is whole lines, for `clpack inspect --log`: a load's request, its devices' identities and
 * its report, or why a pack did not open. It holds no code and no key. */
typedef void (*clpack_log_callback)(void* user, const char* entry);

/* Sets the process's one callback, or with null removes it. It is called on the loading thread,
 * never twice at once, and for the drop-in's loads too. The file that the variable CLPACK_LOG names
 * gets the same entries. */
CLPACK_API clpack_status clpack_set_log(clpack_log_callback callback, void* user);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
