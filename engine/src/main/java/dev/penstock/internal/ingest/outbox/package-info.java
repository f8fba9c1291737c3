/** Sends the messages that views have committed for Kafka tables, each of them once. */
@NullMarked
package dev.penstock.internal.ingest.outbox;

import org.jspecify.annotations.NullMarked;
