/** The settings of a Kafka table, and of its clients, from SQL, named collections and the server's config. */
@NullMarked
package dev.penstock.internal.ingest.config;

import org.jspecify.annotations.NullMarked;
