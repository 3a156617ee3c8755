/* The linear rule with an adapter: cc linear.c -o linear -lm && mwu verify mwu -- ./linear */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Just enough JSON for a case: where a field's value starts, and the numbers of a list. */
static char *field(char *line, const char *key) {
    char *found = strstr(line, key);
    if (!found) {
        fprintf(stderr, "the case has no %s\n", key);
        exit(1);
    }
    return found + strlen(key);
}

static int next_number(char **cursor, double *number) {
    char *start = *cursor + strspn(*cursor, "[], ");
    *number = strtod(start, cursor);
    return *cursor != start;
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        int n = atoi(field(line, "\"n\":"));
        double eta = atof(field(line, "\"eta\":")), cost;
        double *logs = calloc(n, sizeof *logs);
        char *cursor = field(line, "\"costs\":");
        printf("{\"log_weights\": [");
        for (long entry = 0; next_number(&cursor, &cost); entry++) {
            int expert = entry % n;
            printf("%s%.17g", expert ? "," : entry ? "],[" : "[", logs[expert]);
            logs[expert] += log1p(-eta * cost);
        }
        printf("]]}\n");
        fflush(stdout);
        free(logs);
    }
    free(line);
    return 0;
}
