/** Writing dead letters, and replaying them. */
@NullMarked
package dev.penstock.internal.ingest.deadletter;

import org.jspecify.annotations.NullMarked;
