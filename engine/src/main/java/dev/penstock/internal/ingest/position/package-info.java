/** Changes of positions that no consumer makes: SEEK, SKIP, and the gaps that lost parts leave. */
@NullMarked
package dev.penstock.internal.ingest.position;

import org.jspecify.annotations.NullMarked;
