/** What streams and statements need of Kafka, free of the client's own types. */
@NullMarked
package dev.penstock.internal.log;

import org.jspecify.annotations.NullMarked;
