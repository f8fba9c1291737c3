/** The one package that talks to Kafka. */
@NullMarked
package dev.penstock.internal.ingest.kafka;

import org.jspecify.annotations.NullMarked;
