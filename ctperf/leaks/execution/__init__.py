"""Running a native target under observation: on this CPU, under Valgrind or in an emulator."""
