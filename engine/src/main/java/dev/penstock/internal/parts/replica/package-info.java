/** Where the files of parts lie: it copies them to other replicas, fetches them, and deletes the obsolete ones. */
@NullMarked
package dev.penstock.internal.parts.replica;

import org.jspecify.annotations.NullMarked;
