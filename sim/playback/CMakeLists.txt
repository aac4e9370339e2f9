brokersim_library(playback COLD FOLDERS . PUBLIC brokersim::terminal PRIVATE Boost::headers Threads::Threads)
