/** Runs the consumers of Kafka tables for as long as views read them. */
@NullMarked
package dev.penstock.internal.ingest.stream;

import org.jspecify.annotations.NullMarked;
