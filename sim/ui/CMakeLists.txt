brokersim_library(ui COLD FOLDERS . PRIVATE brokersim::http brokersim::playback Boost::headers Threads::Threads)
