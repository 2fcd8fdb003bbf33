/* Keeps the words of PETSC_OPTIONS and the command line, and finds a program's options in them. */
#include <ctype.h>
#include <limits.h>
#include <petscsys.h>
#include <strings.h>

/* The last word comes first, since the last setting of an option counts. */
static struct word {
  struct word* earlier;
  char text[];
} * last_word;

/* Returns its text, which is all zeros, or NULL if memory has run out. */
static char* add_word(size_t length) {
  struct word* word = calloc(1, sizeof *word + length + 1);
  if (!word) return NULL;
  word->earlier = last_word;
  last_word = word;
  return word->text;
}

/* Returns the end of the word that starts at `text`. Quotes keep blanks in a word, and are left out
 * of `copy`, which may be NULL. */
static const char* scan_word(const char* text, char* copy) {
  for (char quote = 0; *text != 0 && (quote != 0 || !isspace((unsigned char)*text)); ++text) {
    if (*text == quote) {
      quote = 0;
    } else if (quote == 0 && (*text == '"' || *text == '\'')) {
      quote = *text;
    } else if (copy) {
      *copy++ = *text;
    }
  }
  return text;
}

void flopwatch_petsc_release_options(void) {
  while (last_word) {
    struct word* gone = last_word;
    last_word = gone->earlier;
    free(gone);
  }
}

PetscErrorCode flopwatch_petsc_read_options(int argc, char** argv) {
  flopwatch_petsc_release_options();
  for (const char* text = getenv("PETSC_OPTIONS"); text && *text != 0;) {
    if (isspace((unsigned char)*text)) {
      ++text;
      continue;
    }
    char* copy = add_word((size_t)(scan_word(text, NULL) - text));
    if (!copy) return PETSC_ERR_MEM;
    text = scan_word(text, copy);
  }
  /* The program's name becomes a dash alone, so that no option in the variable takes an argument.
   */
  for (int i = 0; argv && i < argc; ++i) {
    const char* text = i == 0 ? "-" : argv[i];
    char* copy = add_word(strlen(text));
    if (!copy) return PETSC_ERR_MEM;
    memcpy(copy, text, strlen(text) + 1);
  }
  return PETSC_SUCCESS;
}

/* A word with a dash in front is a value only if it is a number. */
static int is_value(const char* word) {
  char* end = NULL;
  (void)strtod(word, &end);
  return *word != '-' || *end == 0;
}

struct option_text {
  const char* name;  /* as the user wrote it, or NULL if the option is not there */
  const char* value; /* empty if it has none */
};

static PetscErrorCode find_option(PetscOptions options, const char* prefix, const char* name,
                                  struct option_text* found, PetscBool* set) {
  *found = (struct option_text){NULL, ""};
  if (set) *set = PETSC_FALSE;
  PetscCheck(!options, PETSC_COMM_SELF, PETSC_ERR_SUP, "the options database must be NULL");
  PetscCheck(name && *name == '-', PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "an option's name must start with a dash: %s", name ? name : "NULL");
  if (!prefix) prefix = "";
  const size_t length = strlen(prefix);
  const char* next = "";
  for (const struct word* word = last_word; word; next = word->text, word = word->earlier) {
    const char* text = word->text;
    if (*text != '-' || strncasecmp(text + 1, prefix, length) != 0 ||
        strcasecmp(text + 1 + length, name + 1) != 0)
      continue;
    found->name = text;
    if (is_value(next)) found->value = next;
    break;
  }
  return PETSC_SUCCESS;
}

static PetscErrorCode report_set(PetscBool* set) {
  if (set) *set = PETSC_TRUE;
  return PETSC_SUCCESS;
}

PetscErrorCode flopwatch_petsc_option_bool(PetscOptions options, const char* prefix,
                                           const char* name, PetscBool* value, PetscBool* set) {
  static const struct {
    const char* word;
    PetscBool value;
  } meanings[] = {{"", true},       {"true", true}, {"yes", true},  {"on", true}, {"1", true},
                  {"false", false}, {"no", false},  {"off", false}, {"0", false}};
  struct option_text found;
  PetscCall(find_option(options, prefix, name, &found, set));
  if (!found.name) return PETSC_SUCCESS;
  for (size_t i = 0; i < sizeof meanings / sizeof *meanings; ++i) {
    if (strcasecmp(found.value, meanings[i].word) != 0) continue;
    if (value) *value = meanings[i].value;
    return report_set(set);
  }
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
          "%s takes true, yes, on, 1, false, no, off or 0, not '%s'", found.name, found.value);
}

PetscErrorCode flopwatch_petsc_option_int(PetscOptions options, const char* prefix,
                                          const char* name, PetscInt* value, PetscBool* set) {
  struct option_text found;
  PetscCall(find_option(options, prefix, name, &found, set));
  if (*found.value == 0) return PETSC_SUCCESS;
  char* end = NULL;
  const long long number = strtoll(found.value, &end, 10);
  PetscCheck(*end == 0 && number >= INT_MIN && number <= INT_MAX, PETSC_COMM_SELF,
             PETSC_ERR_ARG_OUTOFRANGE, "%s takes an integer from %d to %d, not '%s'", found.name,
             INT_MIN, INT_MAX, found.value);
  *value = (PetscInt)number;
  return report_set(set);
}

PetscErrorCode flopwatch_petsc_option_real(PetscOptions options, const char* prefix,
                                           const char* name, PetscReal* value, PetscBool* set) {
  struct option_text found;
  PetscCall(find_option(options, prefix, name, &found, set));
  if (*found.value == 0) return PETSC_SUCCESS;
  char* end = NULL;
  const double number = strtod(found.value, &end);
  PetscCheck(*end == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "%s takes a number, not '%s'",
             found.name, found.value);
  *value = number;
  return report_set(set);
}

PetscErrorCode flopwatch_petsc_option_string(PetscOptions options, const char* prefix,
                                             const char* name, char* value, size_t size,
                                             PetscBool* set) {
  struct option_text found;
  PetscCall(find_option(options, prefix, name, &found, set));
  if (!found.name) return PETSC_SUCCESS;
  if (size > 0) snprintf(value, size, "%s", found.value);
  return report_set(set);
}
