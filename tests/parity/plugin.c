/* A plugin whose constructor calls its host, and so OpenCL, while the dynamic linker's lock is held. */
void plugin_is_starting(void);

__attribute__((constructor)) static void start(void) { plugin_is_starting(); }
