/** The Kafka table engine as statements see it: its checks, messages to rows for a query, and rows to messages. */
@NullMarked
package dev.penstock.internal.ingest.topic;

import org.jspecify.annotations.NullMarked;
