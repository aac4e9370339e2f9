brokersim_library(script COLD FOLDERS . PUBLIC brokersim::input brokersim::model
  PRIVATE nlohmann_json::nlohmann_json)
