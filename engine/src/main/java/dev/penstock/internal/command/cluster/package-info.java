/** How nodes join and leave a cluster, and run statements on each other. */
@NullMarked
package dev.penstock.internal.command.cluster;

import org.jspecify.annotations.NullMarked;
