package io.github.rpcresources.autoconfigure.endpoint;

import java.util.Map;

/** Something that the admin endpoint has been asked to do. */
interface AdminRequest {
    /** Returns the answer, as plain maps and lists. */
    Map<String, Object> carryOut() throws AdminRefusal;
}
