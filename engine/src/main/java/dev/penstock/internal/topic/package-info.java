/** Topics as statements see them: messages to rows for a query, and rows to messages. */
@NullMarked
package dev.penstock.internal.topic;

import org.jspecify.annotations.NullMarked;
