/** What streams and statements need of Kafka, free of the client's own types. */
@NullMarked
package dev.penstock.internal.ingest.client;

import org.jspecify.annotations.NullMarked;
